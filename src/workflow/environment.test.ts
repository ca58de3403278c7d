import { expect, test } from "vitest";
import { compile } from "./compile.ts";
import { findSecretValues, inheritForQuota, inheritForStep } from "./environment.ts";
import type { Plan, Step } from "./plan.ts";
import type { AgentDocument, StepDocument } from "./schema.ts";

const claude: AgentDocument = { use: "claude-code" };
const gateway: AgentDocument = { use: "openai-compatible", model: "lm-studio", api_key_env: "GATEWAY_KEY" };

function planWith(step: Omit<StepDocument, "id">): [Plan, Step] {
  const plan = compile({
    workflow: {
      name: "w",
      secrets: ["KEY", "ANTHROPIC_API_KEY", "GATEWAY_KEY"],
      agents: { claude, gateway, other: { use: "anthropic", api_key_env: "OTHER_KEY" } },
      providers: { wiki: { url: "http://localhost:1", token_env: "WIKI" } },
      steps: [{ id: "s", ...step }],
    },
  });

  return [plan, plan.steps[0] as Step];
}

const env = { PATH: "x", KEY: "x", ANTHROPIC_API_KEY: "x", GATEWAY_KEY: "x", WIKI: "x", PROVISO_TOKEN: "x" };

test.each<[Omit<StepDocument, "id">, AgentDocument | undefined, string]>([
  [{ run: "npm test" }, undefined, ""],
  [{ run: "echo $KEYS $MY_KEY" }, undefined, ""],
  [{ run: 'curl -H "$KEY"' }, undefined, "KEY"],
  [{ run: "# needs no KEY\nnpm test # it's without $KEY" }, undefined, ""],
  [{ run: ["sh", "-ec", "npm test;# $KEY"] }, undefined, ""],
  [{ run: '# don\'t\necho "a # $KEY"s' }, undefined, "KEY"],
  [{ run: "echo $# 'a #' a#b \\# $KEY" }, undefined, "KEY"],
  [{ run: "cat <<END\n# $KEY\nEND\n# $WIKI" }, undefined, "KEY"],
  [{ run: "./a", pass_env: "KEY" }, undefined, "KEY"],
  [{ run: ["printenv", "KEY"] }, undefined, "KEY"],
  [{ run: "./a", probe: "./b $KEY" }, undefined, "KEY"],
  [{ run: "echo $PROVISO_TOKEN" }, undefined, ""],
  [{ run: "./a", pass_env: ["PROVISO_TOKEN", "KEY"] }, undefined, "KEY PROVISO_TOKEN"],
  [{ run: "./a", requires: "ship" }, undefined, "KEY ANTHROPIC_API_KEY GATEWAY_KEY WIKI"],
  [{ agent: { prompt: "Print $KEY" } }, claude, "ANTHROPIC_API_KEY"],
  [{ agent: { prompt: "Go" } }, gateway, "GATEWAY_KEY"],
  [{ agent: { prompt: "Go" } }, { use: "anthropic", api_key_env: "PROVISO_TOKEN" }, ""],
])("the step %j with the agent %j inherits the secrets [%s]", (document, agent, expected) => {
  const inherited = inheritForStep(env, ...planWith(document), agent);

  expect(Object.keys(inherited.env).join(" ")).toBe(`PATH ${expected}`.trim());
});

test("a quota command gets its agent's key and what it names, and nothing for its step's requires", () => {
  const step = planWith({ agent: { prompt: "Go" }, requires: "ship" });
  const inherited = inheritForQuota(env, ...step, { ...gateway, quota: "./left $WIKI" });

  expect(Object.keys(inherited.env)).toEqual(["PATH", "GATEWAY_KEY", "WIKI"]);
});

test.each([
  [{}, []],
  [{ PROVISO_BLOB_URL: "s3://b" }, ["AWS_SECRET_ACCESS_KEY", "PROVISO_BLOB_URL"]],
  [{ PROVISO_BLOB_URL: "https://k:s@h/b" }, ["PROVISO_BLOB_URL"]],
  [{ PROVISO_DATABASE_URL: "postgres://u@h:5432/d" }, ["PGPASSWORD", "PROVISO_DATABASE_URL"]],
  [{ PROVISO_DATABASE_URL: "postgres://u:p@h/d" }, ["PROVISO_DATABASE_URL"]],
])("with %j, the variables that proviso logs in with are %j", (store, expected) => {
  const shell = { ...store, AWS_SECRET_ACCESS_KEY: "x", PGPASSWORD: "x" };

  expect(inheritForStep(shell, ...planWith({ run: "./a", requires: "ship" })).withheld).toEqual(expected);
});

test.each([
  ["OPENAI_API_KEY", "sk-0123456789", true],
  ["OTHER_KEY", "0123456789", true],
  ["PROVISO_TOKEN", "0123456789", true],
  ["PROVISO_DATABASE_URL", "postgres://u:p@h/d", true],
  ["WIKI", "0123456789", true],
  ["KEY", "abc", true],
  ["OPENAI_API_KEY", "ollama", false],
  ["OPENAI_API_KEY", "lm-studio", false],
  ["PROVISO_CONNECTION_DESK_ORIGIN", "https://desk.example", false],
])("%s=%s is masked: %s", (name, value, masked) => {
  expect(findSecretValues({ [name]: value }, planWith({ run: "./a" })[0]).includes(value)).toBe(masked);
});
