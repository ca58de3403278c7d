import { expect, onTestFinished, test, vi } from "vitest";
import { openLog } from "./log.ts";

test("what a library prints to the console joins the log as one line of JSON", () => {
  const { trace, warn, error } = console;
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => {
    Object.assign(console, { trace, warn, error });
    write.mockRestore();
  });

  openLog(process.stderr);
  console.trace(new Error("read ECONNRESET"));

  expect(write.mock.calls.map(([line]) => JSON.parse(line))).toMatchObject([
    { level: "error", error: "read ECONNRESET" },
  ]);
});
