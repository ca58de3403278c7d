import { type Answer, cli, type Site } from "../site.ts";
import { cut, KiB, sized, type Trial, times, unlessCut } from "../trial.ts";
import { run, workflow } from "./workflows.ts";

const protocol_version = "contextgraph/1.0-draft";
const frame = {
  id: "a",
  kind: "doc",
  title: "a",
  citation_label: "a",
  score: 1,
  token_cost: 1,
  content: "a",
};

function retrieving(keys: object): object {
  return workflow({ retrieve: { goal: "refund", ...keys } }, { providers: { docs: { files: "*.md" } } });
}

/** Queries a provider of that name, whose answer is `frames`. */
function query(site: Site, frames: string | object, name = "a"): Promise<Answer> {
  const provider = { name, version: "1", data_flow: { reads: true, writes: false, egress: false } };
  const hello = { type: "handshake_ack", protocol_version, provider, capabilities: { query: { kinds: [] } } };
  const command = ["sh", "-c", "read a; cat hello; echo; read a; cat frames; echo; read a"];

  site.write({ hello, frames, "proviso.yaml": workflow({ run: "true" }, { providers: { a: { command } } }) });
  return site.proviso("context", "query", "a");
}

function offering(more: object): object {
  return { type: "frames", result: { frames: [{ ...frame, ...more }], truncated: false } };
}

/** Whether a member of a frame comes through at its whole length. */
function carrying(member: string): Trial["bring"] {
  return async (size, site) => {
    const value = "a:".padEnd(size, "b");

    return unlessCut(await query(site, offering({ [member]: value })), (text) => text.includes(value));
  };
}

export const contextTrials: readonly Trial[] = [
  {
    limit: "`max_tokens` of a `retrieve`",
    usual: 4000,
    refusal: /WORKFLOW_INVALID.*max_tokens/s,
    bring: (size, site) => run(site.write({ "a.md": "refund" }), retrieving({ max_tokens: size })),
  },
  {
    limit: "`max_frames` of a `retrieve`",
    usual: 20,
    refusal: /WORKFLOW_INVALID.*max_frames/s,
    bring: (size, site) => run(site.write({ "a.md": "refund" }), retrieving({ max_frames: size })),
  },
  {
    limit: "A message of the protocol",
    usual: 100 * KiB,
    refusal: /sent a message of more than/,
    bring: (size, site) =>
      query(
        site,
        sized(size, (note) => ({ ...offering({}), note })),
      ),
  },
  {
    limit: "Frames that one message asks or answers about",
    usual: 100,
    refusal: /bad_request/,
    async bring(size, site) {
      const frames = times(size, (at) => ({ provider_id: "a", frame_id: String(at) }));
      const input = [
        { type: "handshake", protocol_version },
        { type: "verify", request: { frames } },
      ]
        .map((message) => `${JSON.stringify(message)}\n`)
        .join("");
      const answer = await site
        .write({ "a.md": "a" })
        .exec([process.execPath, cli, "context", "serve", "*.md"], input);

      return { ...answer, accepted: answer.text.includes('"verified"') };
    },
  },
  {
    limit: "Characters in a provider's name, version or scope",
    usual: 10,
    refusal: /at most 200 characters/,
    bring: (size, site) => query(site, offering({}), "a".repeat(size)),
  },
  { limit: "Characters in a frame's id", usual: 60, refusal: cut, bring: carrying("id") },
  { limit: "Characters in its citation", usual: 60, refusal: cut, bring: carrying("citation_label") },
  { limit: "Characters in its URI", usual: 100, refusal: cut, bring: carrying("uri") },
  {
    limit: "Distinct terms in a query of the `files` provider",
    usual: 20,
    refusal: cut,
    async bring(size, site) {
      const goal = [...times(size - 1, (at) => String(1000 + at)), "refund"].join(" ");

      site.write({ "a.md": "refund", "proviso.yaml": retrieving({}) });
      return unlessCut(await site.proviso("context", "query", goal), (text) => text.includes("a.md"));
    },
  },
];
