import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactElement, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { LogPage } from "../../../../src/project/queries/views.ts";
import { get, path } from "../../api/client.ts";
import { QueryResult } from "../../ui/query-result.tsx";
import { UntrustedText } from "../../ui/text.tsx";
import { ToolButton } from "./tool-button.tsx";

// Colour codes and the CR of a CRLF are removed. Other control characters stay, and are shown.
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one.
const strippedSequences = /\u001b\[[\d;]*m|\r(?=\n)/g;

interface LogProps {
  readonly run: string;
  readonly attempt: number;
  readonly live: boolean;
}

/** Shows an attempt's log one page at a time, so any size works. With no position, it follows the end. */
export function Log({ run, attempt, live }: LogProps): ReactElement {
  const [position, setPosition] = useState("");
  const url = `${path`/v1/runs/${run}/attempts/${attempt}/lines`}?${position}`;
  const query = useQuery({
    // `live` is in the key, so that the last lines are fetched when the attempt ends.
    queryKey: [url, live],
    queryFn: ({ signal }) => get<LogPage>(url, signal),
    refetchInterval: live && position === "" && 1000,
    placeholderData: keepPreviousData,
    gcTime: 0,
    retry: false,
  });

  return (
    <div className="run-pane">
      <QueryResult query={query}>
        {({ start, end, size, text }) => {
          if (size === 0)
            return <p className="run-pane-note">{live ? "Nothing printed yet." : "It printed nothing."}</p>;

          const renderPagerButton = (label: string, to: string, disabled: boolean): ReactElement => (
            <ToolButton disabled={disabled} onClick={() => setPosition(to)}>
              {label}
            </ToolButton>
          );

          return (
            <>
              <Lines
                key={query.isPlaceholderData ? "old" : position}
                text={text}
                fromEnd={!position.startsWith("from")}
              />
              {(live || end - start < size) && (
                <div className="run-row run-pager">
                  {renderPagerButton("Start", "from=0", start === 0)}
                  {renderPagerButton("Earlier", `before=${start}`, start === 0)}
                  {renderPagerButton("Later", `from=${end}`, end === size)}
                  {renderPagerButton(live ? "Follow" : "End", "", position === "")}
                  <span className="run-hint run-last">
                    Bytes {start.toLocaleString("en")}–{end.toLocaleString("en")} of{" "}
                    {size.toLocaleString("en")}
                  </span>
                </div>
              )}
            </>
          );
        }}
      </QueryResult>
    </div>
  );
}

function Lines({ text, fromEnd }: { readonly text: string; readonly fromEnd: boolean }): ReactElement {
  const pane = useRef<HTMLPreElement>(null);
  const atEnd = useRef(fromEnd);
  const lines = useMemo(() => <UntrustedText>{text.replace(strippedSequences, "")}</UntrustedText>, [text]);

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
