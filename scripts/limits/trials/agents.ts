import { openAiWire } from "../../../test/support/model-wire.ts";
import { withModel } from "../model.ts";
import type { Answer, Site } from "../site.ts";
import { KiB, nested, sized, type Trial } from "../trial.ts";
import { run, workflow } from "./workflows.ts";

function turn(site: Site, agent: object, step: object = {}): Promise<Answer> {
  return run(site, workflow({ agent: { prompt: "a", ...step } }, { agents: { a: agent } }));
}

function printing(site: Site, printed: string, use: string, step?: object): Promise<Answer> {
  return turn(site.write({ printed }), { use, command: ["sh", "-c", "cat printed"] }, step);
}

export const agentTrials: readonly Trial[] = [
  {
    limit: "An agent's reply",
    usual: 10 * KiB,
    refusal: /reply is larger than/,
    bring: (size, site) => printing(site, "a".repeat(size), "command"),
  },
  {
    limit: "A line that Claude Code, Codex or an ACP agent prints",
    usual: 100 * KiB,
    refusal: /printed a line of more than/,
    bring(size, site) {
      const lines = [
        sized(size, (aggregated_output) => ({ type: "item.completed", item: { aggregated_output } })),
        '{"type": "item.completed", "item": {"type": "agent_message", "text": "a"}}',
        '{"type": "turn.completed"}',
      ];

      // Routing passes over a Codex that has no credential.
      site.env.CODEX_API_KEY = "unused";
      return printing(site, lines.join("\n"), "codex");
    },
  },
  {
    limit: "Levels of nesting in a model's JSON",
    usual: 4,
    refusal: /nested more than/,
    bring: (size, site) => printing(site, nested(size), "command", { schema: { type: "array" } }),
  },
  {
    limit: "The same, streamed",
    usual: 500 * KiB,
    refusal: /reply is larger than 64 MiB/,
    bring(size, site) {
      const events = openAiWire.events({ text: "a" }, { model: "m" }, 0).join("");
      const comment = `${":".padEnd(KiB - 2)}\n\n`;
      const body = comment.repeat(size / KiB) + events;

      return withModel(site, [{ status: 200, body, headers: { "content-type": "text/event-stream" } }], () =>
        turn(site, { use: "openai-compatible", model: "m" }),
      );
    },
  },
];
