import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactElement, ReactNode } from "react";
import { Notice } from "./layout.tsx";
import { UntrustedText } from "./text.tsx";

interface QueryResultProps<T> {
  readonly query: UseQueryResult<T>;
  children(data: T): ReactNode;
}

/** Renders a query's data, or its loading or error state. Data whose refresh failed is marked as old. */
export function QueryResult<T>({ query, children }: QueryResultProps<T>): ReactElement {
  if (query.isPending) return <Loading />;

  return (
    <>
      {query.error && (
        <Notice tone="bad">
          <p>
            <UntrustedText>{query.error.message}</UntrustedText>{" "}
            {query.data !== undefined && "What is shown may be out of date."}
          </p>
          <button type="button" className="button" onClick={() => void query.refetch()}>
            Try again
          </button>
        </Notice>
      )}
      {query.data !== undefined && children(query.data)}
    </>
  );
}

export function Loading(): ReactElement {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <div className="skeleton" />
      <div className="skeleton" />
    </div>
  );
}
