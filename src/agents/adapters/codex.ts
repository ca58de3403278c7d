import type { Usage } from "../../budgets/usage.ts";
import type { Environment } from "../../core/actor.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Adapter, Turn } from "../adapter.ts";
import { endpointOf } from "../endpoint.ts";
import { eventReader, lostLine, membersOf, textOf } from "../events.ts";
import { priceOf, tokensFrom, usageAt } from "../price.ts";
import { cutShort, exitOf, runProgram } from "../program.ts";

const sandboxes = { read: "read-only", edit: "workspace-write", full: "danger-full-access" };

interface Heard {
  reply: string;
  /** `turn.completed` or `turn.failed`. An `error` alone may be just a reconnect. */
  end?: JsonObject;
}

interface Provider {
  readonly args: readonly string[];
  readonly env: Environment;
}

export const codex: Adapter = async (turn) => {
  const provider = providerOf(turn);
  if ("fault" in provider) return { kind: "no_start", reason: provider.fault };

  const heard: Heard = { reply: "" };
  const events = eventReader(turn, (event) => [read(event, heard)]);
  const argv = argvOf(turn, provider);
  const ran = await runProgram(turn, { argv, env: provider.env, stdin: turn.prompt, onStdout: events.push });
  await events.end();

  const { end, reply } = heard;
  const usage = await usageOf(membersOf(end?.usage), turn);
  if (ran.kind !== "exited") return cutShort(ran, usage);
  if (events.lost()) return { kind: "failed", reason: lostLine, usage };
  if (!end) return { kind: "failed", reason: `it gave no result (${exitOf(ran)})`, usage };

  if (end.type === "turn.failed") {
    return { kind: "failed", reason: textOf(membersOf(end.error).message) || "its turn failed", usage };
  }

  return ran.code === 0
    ? { kind: "replied", text: reply, usage }
    : { kind: "failed", reason: exitOf(ran), usage };
};

function argvOf({ agent }: Turn, provider: Provider): string[] {
  return [
    ...(agent.command ?? ["codex"]),
    "exec",
    "--json",
    "--skip-git-repo-check",
    `--sandbox=${sandboxes[agent.permissions ?? "edit"]}`,
    ...(agent.model === undefined ? [] : [`--model=${agent.model}`]),
    ...provider.args,
    ...(agent.args ?? []),
    "-",
  ].map(String);
}

/** The key travels in the environment, since anyone can list a program's arguments. */
function providerOf({ name, agent, env }: Turn): Provider | { fault: string } {
  if (agent.base_url === undefined && agent.api_key_env === undefined) return { args: [], env: {} };

  const found = endpointOf(name, { ...agent, use: "openai-compatible" }, env, "codex");
  if ("fault" in found) return found;

  const { baseUrl, apiKey } = found.value;
  const entry = {
    name: "proviso",
    base_url: baseUrl,
    wire_api: "responses",
    env_key: apiKey && "PROVISO_API_KEY",
  };
  const settings = Object.entries(entry).flatMap(([key, value]) =>
    value ? [`--config=model_providers.proviso.${key}=${JSON.stringify(value)}`] : [],
  );

  return { args: ['--config=model_provider="proviso"', ...settings], env: { PROVISO_API_KEY: apiKey } };
}

function read(event: JsonObject, heard: Heard): string {
  if (event.type === "turn.completed" || event.type === "turn.failed") heard.end = event;
  if (event.type === "error") return textOf(event.message);

  const item = membersOf(event.item);
  if (event.type === "item.started") {
    return item.command || item.tool ? `> ${textOf(item.command ?? item.tool)}` : "";
  }
  if (event.type !== "item.completed") return "";

  switch (item.type) {
    case "agent_message":
      heard.reply = textOf(item.text);
      return heard.reply;
    case "file_change":
      return ["> edit", ...[item.changes].flat().map((change) => textOf(membersOf(change).path))].join(" ");
    default:
      return textOf(item.message);
  }
}

async function usageOf(used: JsonObject, { agent }: Turn): Promise<Usage | undefined> {
  const tokens = tokensFrom({
    input: used.input_tokens,
    output: used.output_tokens,
    cacheRead: used.cached_input_tokens,
    cacheWrite: used.cache_write_input_tokens,
  });

  return (
    tokens &&
    usageAt(
      await priceOf(agent.price, { model: agent.model, baseUrl: agent.base_url, isSummed: true }),
      tokens,
    )
  );
}
