import { partial, takeUsage } from "../agents/usage-file.ts";
import { digester } from "../core/digest.ts";
import type { CommandResult } from "../process/run-command.ts";
import type { Action, Command } from "../workflow/plan.ts";
import { render } from "../workflow/template.ts";
import { type Act, type Bench, largestOutput } from "./action.ts";

const unusableReport =
  'proviso: $PROVISO_USAGE gives no usable cost, so it is unknown. Write JSON such as {"cost": "0.12"}.\n';

export const run: Act<Extract<Action, { kind: "run" }>> = async ({ command }, bench) => {
  const stdout = bench.step.outputIsRead ? outputCollector() : undefined;
  const result = await runOnBench(command, bench, stdout?.add);
  const usage = takeUsage(bench.usageFile);
  if (usage?.basis === "unknown") await bench.print(Buffer.from(unusableReport));

  switch (result.kind) {
    case "exited":
      return { kind: "complete", exit: result.code, usage, ...stdout?.result() };
    case "signalled":
      return {
        kind: "incomplete",
        cause: "signal",
        reason: `it was ended by ${result.signal}`,
        usage: partial(usage),
      };
    case "aborted":
      return { kind: "aborted", usage: partial(usage) };
    case "no_start":
      return result;
  }
};

/** Runs a command in the step's environment, with its output masked and logged. */
export async function runOnBench(
  command: Command,
  bench: Bench,
  onStdout?: (bytes: Uint8Array) => void,
): Promise<CommandResult> {
  const rendered = typeof command === "string" ? command : command.map((word) => render(word, bench.scope));
  const masks = { stdout: bench.masker.stream(), stderr: bench.masker.stream() };
  const { runCommand } = await import("../process/run-command.ts");

  const pass = (stream: "stdout" | "stderr", bytes: Uint8Array): void | Promise<void> => {
    if (bytes.length === 0) return;
    if (stream === "stdout") onStdout?.(bytes);
    return bench.print(bytes);
  };

  const result = await runCommand({
    command: rendered,
    shell: bench.step.shell,
    cwd: bench.dir,
    env: bench.env(),
    signal: bench.signal,
    record: bench.record,
    onOutput: (stream, bytes) => pass(stream, masks[stream].push(bytes)),
  });

  void pass("stdout", masks.stdout.end());
  void pass("stderr", masks.stderr.end());

  return result;
}

/** Keeps the start of standard output, and a digest of all of it. */
function outputCollector(): { add(bytes: Uint8Array): void; result(): { output: string; stdout: string } } {
  const whole = digester();
  const start: Uint8Array[] = [];
  let room = largestOutput;

  return {
    add(bytes) {
      whole.update(bytes);
      if (room > 0) start.push(bytes.subarray(0, room));
      room -= bytes.length;
    },
    result: () => ({ output: Buffer.concat(start).toString(), stdout: whole.digest() }),
  };
}
