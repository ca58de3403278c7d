import { useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import type { AuditView } from "../../../../src/project/views.ts";
import { path, request } from "../../api/client.ts";
import { Card } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { State } from "../../ui/state.tsx";
import { Foreign } from "../../ui/text.tsx";
import { counted } from "../spend/words.ts";

const mostFindings = 100;

export function Audit({ run }: { readonly run: string }): ReactElement {
  const url = path`/v1/runs/${run}/audit`;
  // An audit hashes every log, so it is not repeated on a timer or on focus.
  const query = useQuery({
    queryKey: [url],
    queryFn: async ({ signal }): Promise<AuditView> => (await request(url, { signal })).json(),
    refetchOnWindowFocus: false,
    refetchOnMount: "always",
    retry: false,
  });

  const again = (
    <button
      type="button"
      className="run-tool"
      disabled={query.isFetching}
      onClick={() => void query.refetch()}
    >
      Check again
    </button>
  );

  return (
    <Card title="Audit" aside={again}>
      <Loaded query={query}>
        {({ ok, events, blobs, redacted, findings }) => (
          <>
            <p>
              <State state={ok ? "passed" : "broken"} /> Checked {counted(events, "event")} and{" "}
              {counted(blobs, "stored file")} at {new Date(query.dataUpdatedAt).toLocaleTimeString()}, and
              found {ok ? "no fault" : counted(findings.length, "fault")}.
              {redacted > 0 && ` A person redacted ${counted(redacted, "stored file")}.`}
            </p>
            {!ok && (
              <ul>
                {findings.slice(0, mostFindings).map(({ journal, seq, message }) => (
                  <li key={`${journal}/${seq}/${message}`}>
                    <Foreign>{message}</Foreign>
                  </li>
                ))}
              </ul>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
