// The work of `hook guard`, `hook stop` and `hook pre-push`: reads the host's input, and answers in its protocol.
import { guardToolCall } from "../hooks/guard.ts";
import { parseToolCall, readHookInput } from "../hooks/input.ts";
import type { HookRefusal } from "../hooks/refusal.ts";
import { type ExitCode, exitCodes } from "./command.ts";
import { reportFailure } from "./failure.ts";
import type { Invocation } from "./invocation.ts";
import { escapeForTerminal } from "./terminal/escape.ts";

/** The one exit code on which Claude Code stops a call. */
const blockExitCode = 2;

const personOnly = /^proviso (approve|waive|resolve) /;

export async function runGuardHook(invocation: Invocation): Promise<ExitCode> {
  process.exitCode = blockExitCode;
  process.env.PROVISO_ACTOR = "agent:claude-code";

  try {
    const refusal = await guardToolCall(
      await invocation.open(),
      parseToolCall(await readHookInput(process.stdin)),
    );
    if (!refusal) return exitCodes.succeeded;

    await invocation.err.lines(["proviso blocked this call.", ...renderRefusal(refusal, true)]);
  } catch (error) {
    await invocation.err.lines([
      "proviso could not judge this call, so it is blocked. If this lasts, tell a person.",
    ]);
    await reportFailure(invocation, error);
  }

  return blockExitCode;
}

/** Blocks through its JSON output and never its exit code, so that a crash cannot keep the agent running for ever. */
export async function runStopHook(invocation: Invocation): Promise<ExitCode> {
  process.env.PROVISO_ACTOR = "agent:claude-code";

  try {
    const { listUnfinishedChecks: unfinishedChecks } = await import("../hooks/stop.ts");
    const lines = (
      await unfinishedChecks(await invocation.open(), await readHookInput(process.stdin))
    ).flatMap((due) => renderRefusal(due, true));
    const reason = ["proviso has checks that do not hold. See to them, or say why not.", ...lines].join("\n");

    if (lines.length > 0) await invocation.out.json({ decision: "block", reason });
    return exitCodes.succeeded;
  } catch (error) {
    await reportFailure(invocation, error);
    return exitCodes.failed;
  }
}

export async function runPrePushHook(invocation: Invocation): Promise<ExitCode> {
  const { guardPush } = await import("../hooks/pre-push.ts");
  const refusal = await guardPush(await invocation.open(), await readHookInput(process.stdin));
  if (!refusal) return exitCodes.succeeded;

  await invocation.err.lines(["proviso stopped this push.", ...renderRefusal(refusal, false)]);
  return exitCodes.refused;
}

function renderRefusal({ reason, next }: HookRefusal, toAgent: boolean): string[] {
  const steps = next.map((step) =>
    toAgent && personOnly.test(step) ? `ask a person to run: ${step}` : step,
  );

  return [`Why:  ${reason}`, ...steps.map((step, index) => `${index === 0 ? "Next:" : "     "} ${step}`)].map(
    escapeForTerminal,
  );
}
