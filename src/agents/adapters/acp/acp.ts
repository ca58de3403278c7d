import { messageOf } from "../../../core/error.ts";
import type { Adapter, Ending, Turn } from "../../adapter.ts";
import { lineReader, lostLine } from "../../events.ts";
import { type Ran, runProgram } from "../../program.ts";
import { Dialogue } from "./dialogue.ts";
import { endingOf } from "./ending.ts";
import { type Input, inputFor } from "./input.ts";

/** Time to answer a cancel, or to leave once its input has ended. */
const graceMs = 1000;

/** An agent that speaks version 1 of the Agent Client Protocol on its standard streams. */
export const acp: Adapter = { run };

async function run(turn: Turn): Promise<Ending> {
  let input: Input;
  try {
    input = inputFor((turn.agent.command ?? []).map(String));
  } catch (error) {
    return { kind: "no_start", reason: `no pipe could be made for it: ${messageOf(error)}` };
  }

  const dialogue = new Dialogue(turn, input.write);
  const ran = await converse(turn, dialogue, input).finally(input.close);
  dialogue.updates.flush();

  return endingOf(dialogue, ran, turn);
}

async function converse(turn: Turn, dialogue: Dialogue, input: Input): Promise<Ran> {
  const stop = new AbortController();
  let timer: NodeJS.Timeout | undefined;

  const dismiss = (): void => {
    timer ??= setTimeout(() => stop.abort(), graceMs);
  };

  const cancel = (): void => {
    if (dialogue.prompted) dialogue.cancel();
    dismiss();
  };

  const lines = lineReader(turn, (message) => dialogue.read(message));

  async function onStdout(bytes: Uint8Array): Promise<void> {
    await lines.push(bytes);
    if (lines.lost()) dialogue.end ??= { fault: lostLine };
    if (!dialogue.end) return;

    input.close();
    dismiss();
  }

  if (turn.signal.aborted) stop.abort();
  turn.signal.addEventListener("abort", cancel);

  try {
    const ran = await runProgram(turn, { argv: input.argv, signal: stop.signal, onStdout });
    await lines.end();

    return ran;
  } finally {
    turn.signal.removeEventListener("abort", cancel);
    clearTimeout(timer);
  }
}
