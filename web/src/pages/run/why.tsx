import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { Link } from "wouter";
import type { RunView, WhyView } from "../../../../src/project/views.ts";
import { path } from "../../api/client.ts";
import { QueryResult } from "../../ui/query-result.tsx";
import { UntrustedText } from "../../ui/text.tsx";

interface WhyProps {
  readonly view: RunView;
  readonly target: string;
  readonly query: UseQueryResult<WhyView>;
  close(): void;
}

/** Explains the state of the selected step or gate, as `proviso why` does. */
export function Why({ view, target, query, close }: WhyProps): ReactElement {
  return (
    <section className="run-why" aria-label="Why" aria-live="polite">
      <div className="run-row">
        <h3>{target}</h3>
        {view.gates.some(({ id }) => id === target) && (
          <Link href={path`/runs/${view.run}/gates/${target}`}>Open the gate</Link>
        )}
        <button type="button" className="run-tool run-last" onClick={close}>
          Close
        </button>
      </div>
      <QueryResult query={query}>
        {({ causes }) => (
          <ol>
            {causes.map(({ depth, text }) => (
              <li key={text} style={{ marginLeft: 12 * Math.min(depth, 5) }}>
                <UntrustedText>{text}</UntrustedText>
              </li>
            ))}
          </ol>
        )}
      </QueryResult>
    </section>
  );
}
