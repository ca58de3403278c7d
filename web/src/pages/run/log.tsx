import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactElement, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { LogPage } from "../../../../src/project/queries/log-page.ts";
import { get, path } from "../../api/client.ts";
import { Loaded } from "../../ui/loaded.tsx";
import { Foreign } from "../../ui/text.tsx";

// Colour codes and the CR of a CRLF are removed. Other control characters stay, and are shown.
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one.
const noise = /\u001b\[[\d;]*m|\r(?=\n)/g;

interface LogProps {
  readonly run: string;
  readonly attempt: number;
  readonly live: boolean;
}

/** Shows an attempt's log one page at a time, so any size works. With no position, it follows the end. */
export function Log({ run, attempt, live }: LogProps): ReactElement {
  const [place, go] = useState("");
  const url = `${path`/v1/runs/${run}/attempts/${attempt}/lines`}?${place}`;
  const query = useQuery({
    // `live` is in the key, so that the last lines are fetched when the attempt ends.
    queryKey: [url, live],
    queryFn: ({ signal }) => get<LogPage>(url, signal),
    refetchInterval: live && place === "" && 1000,
    placeholderData: keepPreviousData,
    gcTime: 0,
    retry: false,
  });

  return (
    <div className="run-pane">
      <Loaded query={query}>
        {({ start, end, size, text }) => {
          if (size === 0)
            return <p className="run-pane-note">{live ? "Nothing printed yet." : "It printed nothing."}</p>;

          const move = (words: string, to: string, disabled: boolean): ReactElement => (
            <button type="button" className="run-tool" disabled={disabled} onClick={() => go(to)}>
              {words}
            </button>
          );

          return (
            <>
              <Lines
                key={query.isPlaceholderData ? "old" : place}
                text={text}
                fromEnd={!place.startsWith("from")}
              />
              {(live || end - start < size) && (
                <div className="run-row run-pager">
                  {move("Start", "from=0", start === 0)}
                  {move("Earlier", `before=${start}`, start === 0)}
                  {move("Later", `from=${end}`, end === size)}
                  {move(live ? "Follow" : "End", "", place === "")}
                  <span className="run-hint run-last">
                    Bytes {start.toLocaleString("en")}–{end.toLocaleString("en")} of{" "}
                    {size.toLocaleString("en")}
                  </span>
                </div>
              )}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

function Lines({ text, fromEnd }: { readonly text: string; readonly fromEnd: boolean }): ReactElement {
  const pane = useRef<HTMLPreElement>(null);
  const atEnd = useRef(fromEnd);
  const lines = useMemo(() => <Foreign>{text.replace(noise, "")}</Foreign>, [text]);

  useLayoutEffect(() => {
    if (text && atEnd.current) pane.current?.scrollTo({ top: pane.current.scrollHeight });
  }, [text]);

  return (
    <pre
      ref={pane}
      className="run-log"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        atEnd.current = scrollHeight - scrollTop - clientHeight < 24;
      }}
    >
      {lines}
    </pre>
  );
}
