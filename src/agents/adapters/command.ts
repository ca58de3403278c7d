import { isUtf8 } from "node:buffer";
import type { Usage } from "../../budgets/usage.ts";
import type { Ending } from "../adapter.ts";
import { type Adapter, largestReply, oversized, type Turn } from "../adapter.ts";
import { findPrice, parseTokenUsage, priceTokens } from "../price.ts";
import { formatExit, runProgram, toInterruptedResult } from "../program.ts";
import { takeUsage } from "../usage-file.ts";

/**
 * Runs any program as an agent. It reads the prompt on standard input, prints the reply on standard output,
 * and may write its cost to `$PROVISO_USAGE`.
 */
export const command: Adapter = { run };

async function run(turn: Turn): Promise<Ending> {
  const mask = turn.masker.stream();
  const pieces: Uint8Array[] = [];
  let size = 0;

  const programResult = await runProgram(turn, {
    argv: (turn.agent.command ?? []).map(String),
    stdin: turn.prompt,
    onStdout(bytes) {
      size += bytes.length;
      if (size <= largestReply) pieces.push(bytes);

      // Standard output has its own mask, because standard error could arrive between two halves of a
      // secret.
      return turn.say(mask.push(bytes));
    },
  });
  void turn.say(mask.end());

  const usage = await addPrice(takeUsage(turn.usageFile), turn);
  const reply = Buffer.concat(pieces);
  const text = new TextDecoder().decode(reply);
  if (size <= largestReply && text !== "") turn.note({ type: "text", text });

  if (programResult.kind !== "exited") return toInterruptedResult(programResult, usage);
  if (programResult.code !== 0) return { kind: "failed", reason: formatExit(programResult), usage };

  if (size > largestReply) return { kind: "failed", reason: oversized, usage };

  return isUtf8(reply)
    ? { kind: "replied", text, usage }
    : { kind: "failed", reason: "its reply is not UTF-8 text. Have it write other bytes to a file", usage };
}

async function addPrice(report: Usage | undefined, { agent }: Turn): Promise<Usage | undefined> {
  const tokens = parseTokenUsage({ input: report?.input_tokens, output: report?.output_tokens });

  return tokens && report?.cost === undefined
    ? priceTokens(await findPrice(agent.price, agent), tokens)
    : report;
}
