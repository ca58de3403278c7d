import { homedir } from "node:os";
import { join } from "node:path";
import { amountFrom, exceeds } from "../../budgets/money.ts";
import type { Usage } from "../../budgets/usage.ts";
import type { Environment } from "../../core/actor.ts";
import { stringifyExact } from "../../core/exact-json.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Finding } from "../../routing/policy.ts";
import { agentKinds } from "../../workflow/agent-kinds.ts";
import type { Adapter, AgentSetup, Ending, Turn } from "../adapter.ts";
import { endpointOf } from "../endpoint.ts";
import { eventReader, lostLine, textOf } from "../events.ts";
import { checkLogin, type Login } from "../fitness/credential.ts";
import { priceOf, usageAt } from "../price.ts";
import { cutShort, exitOf, runProgram } from "../program.ts";
import { partial } from "../usage-file.ts";
import { ClaudeStream } from "./claude-stream.ts";

const permissions = {
  // The mode alone would still allow whatever the user's settings do.
  read: ["--permission-mode=dontAsk", "--tools=Read,Glob,Grep", "--strict-mcp-config"],
  edit: ["--permission-mode=acceptEdits"],
  full: ["--permission-mode=bypassPermissions"],
};

export const claudeCode: Adapter = { run, checkCredential };

async function run(turn: Turn): Promise<Ending> {
  const setting = environmentOf(turn);
  if ("fault" in setting) return { kind: "no_start", reason: setting.fault };

  const stream = new ClaudeStream();
  const events = eventReader(turn, stream.read);
  const ran = await runProgram(turn, {
    argv: argvOf(turn),
    ...setting,
    stdin: turn.prompt,
    onStdout: events.push,
  });
  await events.end();

  const { result } = stream;
  const usage = await usageOf(stream, turn);
  if (ran.kind !== "exited") return cutShort(ran, usage);
  if (events.lost()) return { kind: "failed", reason: lostLine, usage: partial(usage) };
  if (!result) return { kind: "failed", reason: `it gave no result (${exitOf(ran)})`, usage };

  const reason = faultOf(result) ?? (ran.code === 0 ? undefined : exitOf(ran));
  if (reason !== undefined)
    return stream.turnedAway ? { kind: "no_start", reason } : { kind: "failed", reason, usage };

  const structured = turn.schema && result.structured_output;

  return { kind: "replied", text: structured ? stringifyExact(structured) : textOf(result.result), usage };
}

function argvOf({ agent, schema, allowance }: Turn): string[] {
  // It takes no budget of 0.
  const isCapped = allowance?.currency === "USD" && exceeds(allowance.amount, "0");

  return [
    ...(agent.command ?? [agentKinds[agent.use].program]),
    "--print",
    "--output-format=stream-json",
    "--verbose",
    ...permissions[agent.permissions ?? "edit"],
    ...(agent.model === undefined ? [] : [`--model=${agent.model}`]),
    ...(isCapped ? [`--max-budget-usd=${allowance.amount}`] : []),
    ...(schema?.type === "object" ? [`--json-schema=${stringifyExact(schema)}`] : []),
    ...(agent.args ?? []),
  ].map(String);
}

function environmentOf({ name, agent, env }: Turn): { env: Environment } | { fault: string } {
  if (agent.base_url === undefined && agent.api_key_env === undefined) return { env: {} };

  const found = endpointOf(name, { ...agent, use: "anthropic" }, env, "claude-code");
  if ("fault" in found) return found;

  // Given no key, it would send the user's own login to the address in the workflow.
  const { baseUrl, apiKey } = found.value;
  if (apiKey === undefined)
    return { fault: `agents.${name} has a base_url and no key. Set its api_key_env.` };

  return {
    env: {
      ANTHROPIC_BASE_URL: baseUrl.replace(/\/v1$/, ""),
      ANTHROPIC_API_KEY: apiKey,
      ANTHROPIC_AUTH_TOKEN: undefined,
      CLAUDE_CODE_OAUTH_TOKEN: undefined,
    },
  };
}

/** A failure of the API comes as a success with `is_error`, and maybe with exit 0. */
function faultOf({ subtype, is_error, stop_reason, errors, result }: JsonObject): string | undefined {
  if (subtype !== "success" || is_error) {
    return [errors, result].flat().map(textOf).filter(Boolean).join("; ") || `it ended in ${textOf(subtype)}`;
  }
  if (stop_reason === "max_tokens") return "its reply was cut off at the limit on output tokens";
  if (stop_reason === "model_context_window_exceeded")
    return "its reply was cut off at the end of the context window";

  return stop_reason === "refusal" ? "the model refused" : undefined;
}

async function usageOf(stream: ClaudeStream, { agent }: Turn): Promise<Usage | undefined> {
  const { total, soFar, model } = stream;
  const price = () => priceOf(agent.price, { model, isSummed: true });
  if (!total) return soFar && partial(usageAt(await price(), soFar));

  const cost = amountFrom(stream.cost?.toFixed(12));
  if (agent.price || cost === undefined) return usageAt(await price(), total);

  return { ...usageAt(undefined, total), basis: "estimated", cost, currency: "USD" };
}

function checkCredential(setup: AgentSetup): Finding {
  const { name, agent, env } = setup;
  if (agent.api_key_env !== undefined) return { is: "yes" };
  if (agent.base_url === undefined) return checkLogin(claudeLogin(setup), env);

  // Without a key, Claude Code would send the user's own login to the `base_url`.
  const found = endpointOf(name, { ...agent, use: "anthropic" }, env, "any");

  return "value" in found && found.value.apiKey !== undefined
    ? { is: "yes" }
    : { is: "no", why: "it has a base_url and no key. Set its api_key_env" };
}

function claudeLogin({ dir, env }: AgentSetup): Login {
  const home = env.HOME || homedir();
  const folder = env.CLAUDE_CONFIG_DIR || join(home, ".claude");
  const settings = [
    join(folder, "settings.json"),
    join(dir, ".claude/settings.json"),
    join(dir, ".claude/settings.local.json"),
  ];
  const variables = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
  ];
  const configured = new RegExp(`"(apiKeyHelper|${variables.join("|")})"`);

  return {
    variables,
    command: "claude",
    traces: [
      [join(folder, ".credentials.json"), /\w/],
      // On macOS the token is in the keychain, which may prompt when asked. The account is noted here.
      [join(env.CLAUDE_CONFIG_DIR || home, ".claude.json"), /"(oauthAccount|primaryApiKey)"\s*:\s*[{"]/],
      ...settings.map((path) => [path, configured] as const),
    ],
  };
}
