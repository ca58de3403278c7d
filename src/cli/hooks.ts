import { guardToolCall } from "../hooks/guard.ts";
import { inputFrom } from "../hooks/input.ts";
import type { Refusal } from "../hooks/refusal.ts";
import { type ExitCode, exitCodes } from "./command.ts";
import { reportFailure } from "./failure.ts";
import type { Invocation } from "./invocation.ts";
import { visible } from "./terminal/inert.ts";

/** The one exit code on which Claude Code stops a call. */
const blocks = 2;

const personOnly = /^proviso (approve|waive|resolve) /;

export async function answerGuard(call: Invocation): Promise<ExitCode> {
  process.exitCode = blocks;
  process.env.PROVISO_ACTOR = "agent:claude-code";

  try {
    const refusal = await guardToolCall(await call.open(), await inputFrom(process.stdin));
    if (!refusal) return exitCodes.succeeded;

    await call.err.lines(["proviso blocked this call.", ...linesOf(refusal, true)]);
  } catch (error) {
    await call.err.lines([
      "proviso could not judge this call, so it is blocked. If this lasts, tell a person.",
    ]);
    await reportFailure(call, error);
  }

  return blocks;
}

/** It blocks by what it prints, so that no failure can be taken for a block and keep the agent going for ever. */
export async function answerStop(call: Invocation): Promise<ExitCode> {
  process.env.PROVISO_ACTOR = "agent:claude-code";

  try {
    const { unfinishedChecks } = await import("../hooks/stop.ts");
    const lines = (await unfinishedChecks(await call.open(), await inputFrom(process.stdin))).flatMap((due) =>
      linesOf(due, true),
    );
    const reason = ["proviso has checks that do not hold. See to them, or say why not.", ...lines].join("\n");

    if (lines.length > 0) await call.out.json({ decision: "block", reason });
    return exitCodes.succeeded;
  } catch (error) {
    await reportFailure(call, error);
    return exitCodes.failed;
  }
}

export async function answerPrePush(call: Invocation): Promise<ExitCode> {
  const { guardPush } = await import("../hooks/pre-push.ts");
  const refusal = await guardPush(await call.open(), await inputFrom(process.stdin));
  if (!refusal) return exitCodes.succeeded;

  await call.err.lines(["proviso stopped this push.", ...linesOf(refusal, false)]);
  return exitCodes.refused;
}

function linesOf({ reason, next }: Refusal, toAgent: boolean): string[] {
  const steps = next.map((step) =>
    toAgent && personOnly.test(step) ? `ask a person to run: ${step}` : step,
  );

  return [`Why:  ${reason}`, ...steps.map((step, index) => `${index === 0 ? "Next:" : "     "} ${step}`)].map(
    visible,
  );
}
