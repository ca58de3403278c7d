import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { auditExport } from "./export.ts";

test("a line with a key twice is no event, since readers differ on which counts", async () => {
  const line = '{"decision":"rejected","decision":"approved","journal":"a","hash":"a"}';

  expect((await auditExport(Readable.from([line]))).findings).toMatchObject([
    { line: 1, cause: "unreadable" },
  ]);
});
