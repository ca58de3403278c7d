import { expect, test } from "vitest";
import { serverCodes } from "../core/codes/server.ts";
import { storeCodes } from "../core/codes/store.ts";
import { verifierCodes } from "../core/codes/verifier.ts";
import { ProvisoError } from "../core/error.ts";
import { toProblemDocument } from "./problem.ts";

test("the number in each WYRD code is the problem's status, and other routes never get one", () => {
  const errors = Object.keys({ ...serverCodes, ...storeCodes, ...verifierCodes, INTERNAL: "" }).map(
    (code) => new ProvisoError(code, "text"),
  );
  const wyrd = errors
    .map((error) => toProblemDocument(error, "wyrd", "/srv"))
    .filter(({ code }) => /^WYRD_/.test(code));

  expect(wyrd.length).toBeGreaterThan(20);
  for (const { code, status } of wyrd) expect(code).toContain(`_${status}_`);
  for (const error of errors) expect(toProblemDocument(error, "proviso", "/srv").code).toBe(error.code);
});

test("a problem tells neither where the project lies nor what went wrong inside", () => {
  const file = "/srv/app/proviso.yaml";
  const invalid = new ProvisoError("WORKFLOW_INVALID", `${file} in /srv/app`, [
    { message: "bad", file, line: 2 },
  ]);
  const faults = [new Error("/etc/hidden"), new ProvisoError("STORE_FULL", "/etc/hidden"), "/etc/hidden"];

  expect(toProblemDocument(invalid, "proviso", "/srv/app")).toMatchObject({
    detail: "proviso.yaml in the project",
    details: { problems: [{ message: "bad", file: "proviso.yaml", line: 2 }] },
  });

  const problems = faults.map((fault) => toProblemDocument(fault, "proviso", "/srv/app"));
  expect(problems.map(({ status }) => status)).toEqual([500, 503, 500]);
  expect(JSON.stringify(problems)).not.toContain("hidden");
});
