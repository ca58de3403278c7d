import type { Limit } from "./stated.ts";

/** The test that goes past the limit, or past a lower setting of it. Or else why nothing does. */
type Excuse =
  { readonly test: string; readonly why?: never } | { readonly why: string; readonly test?: never };

const timeout: Excuse = { why: "a timeout, only compared with the code" };
const display: Excuse = { why: "it changes only how a review is shown, and is compared with the code" };
const flood: Excuse = { test: "test/server/every-route.test.ts" };
const turns: Excuse = { test: "src/service/checker/tenant-limiter.test.ts" };
const reader: Excuse = { test: "src/documents/extractor.test.ts" };
const sandbox: Excuse = { test: "src/verifiers/sandbox/run.test.ts" };

/** The limits that have no trial. */
export const untried: Readonly<Partial<Record<Limit, Excuse>>> = {
  "Times that one refresh runs a gate again": { test: "test/engine/refresh.test.ts" },
  "Wait for SQLite's write lock": timeout,
  "Commits that a review lists": display,
  "A file that is compared to find a rename with edits": display,
  "All such files, on each side": display,
  "Each of the start and the end of a transcript": { test: "src/agents/transcript.test.ts" },
  "Seconds for the guard to answer": { test: "test/hooks/claude-code.test.ts" },
  "Reads of a trace by one selector": { test: "src/verifiers/trace/trace.test.ts" },
  "Time to parse one file": reader,
  "Memory to parse one file": reader,
  "Memory of its whole process": { why: "a backstop, behind the limit on memory in the interpreter" },
  "Sandboxes at once": sandbox,
  "One tool's result": { test: "src/verifiers/agent/ask.test.ts" },
  "The value, and the printed text, of `code.run`": sandbox,
  "Time of one `code.run`": timeout,
  "Time of all in one attempt": timeout,
  "A token's requests in a burst": flood,
  "Its requests a second after that": flood,
  "Those a second after that": flood,
  "Time of `execute`": timeout,
  "Time of one attempt at a queued execution": timeout,
  "Checks on threads at once": turns,
  "Those of one tenant": turns,
  "Time of one attempt at a delivery": timeout,
  "Runs that one process drives at once": { test: "test/server/runs.test.ts" },
  "A worker's `--concurrency`": { why: "a setting, and a worker needs PostgreSQL" },
  "Lifetime of the link that `serve --open` makes": { test: "test/web/shell.test.ts" },
  "Lifetime of that sign-in": timeout,
};
