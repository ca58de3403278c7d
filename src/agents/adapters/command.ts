import { isUtf8 } from "node:buffer";
import type { Usage } from "../../budgets/usage.ts";
import type { Ending } from "../adapter.ts";
import { type Adapter, largestReply, oversized, type Turn } from "../adapter.ts";
import { priceOf, tokensFrom, usageAt } from "../price.ts";
import { cutShort, exitOf, runProgram } from "../program.ts";
import { takeUsage } from "../usage-file.ts";

/** Any program: the prompt on standard input, the reply on standard output, the cost in `$PROVISO_USAGE`. */
export const command: Adapter = { run };

async function run(turn: Turn): Promise<Ending> {
  const mask = turn.masker.stream();
  const pieces: Uint8Array[] = [];
  let size = 0;

  const ran = await runProgram(turn, {
    argv: (turn.agent.command ?? []).map(String),
    stdin: turn.prompt,
    onStdout(bytes) {
      size += bytes.length;
      if (size <= largestReply) pieces.push(bytes);

      // Masked apart from standard error, which could come between the halves of a secret.
      return turn.say(mask.push(bytes));
    },
  });
  void turn.say(mask.end());

  const usage = await priced(takeUsage(turn.usageFile), turn);
  const reply = Buffer.concat(pieces);
  const text = new TextDecoder().decode(reply);
  if (size <= largestReply && text !== "") turn.note({ type: "text", text });

  if (ran.kind !== "exited") return cutShort(ran, usage);
  if (ran.code !== 0) return { kind: "failed", reason: exitOf(ran), usage };

  if (size > largestReply) return { kind: "failed", reason: oversized, usage };

  return isUtf8(reply)
    ? { kind: "replied", text, usage }
    : { kind: "failed", reason: "its reply is not UTF-8 text. Have it write other bytes to a file", usage };
}

async function priced(report: Usage | undefined, { agent }: Turn): Promise<Usage | undefined> {
  const tokens = tokensFrom({ input: report?.input_tokens, output: report?.output_tokens });

  return tokens && report?.cost === undefined ? usageAt(await priceOf(agent.price, agent), tokens) : report;
}
