import { expect, test } from "vitest";
import { ProvisoError } from "../../core/error.ts";
import { afterFailure, afterInterruption } from "./retries.ts";

test("an execution gets three attempts, 30 s and then 60 s apart", () => {
  const late = new ProvisoError("EXECUTION_TIMED_OUT", "Late.");

  expect([0, 1, 2].map((failures) => afterFailure({ failures }, late, 1000))).toMatchObject([
    { status: "retrying", due_at: 31_000 },
    { status: "retrying", due_at: 61_000 },
    { status: "timed_out", ended_at: 1000 },
  ]);
});

test("a refusal ends an execution at once, and a fault's own words are withheld", () => {
  expect(afterFailure({ failures: 0 }, new ProvisoError("EVIDENCE_TOO_LARGE", "Big."), 0).status).toBe(
    "errored",
  );
  expect(afterFailure({ failures: 2 }, new Error("/a/path"), 0).error).not.toContain("/a/path");
});

test("a server's death costs no attempt and no place in the queue, until the twentieth", () => {
  expect(afterInterruption({ interruptions: 18, created_at: 5 }, 9)).toEqual({
    status: "retrying",
    interruptions: 19,
    due_at: 5,
  });
  expect(afterInterruption({ interruptions: 19, created_at: 5 }, 9).status).toBe("errored");
});
