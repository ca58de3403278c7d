import type { Reply } from "../../../test/support/model-server.ts";
import { openAiWire } from "../../../test/support/model-wire.ts";
import { withModel } from "../model.ts";
import type { Answer, Site } from "../site.ts";
import { KiB, MiB, type Trial, times } from "../trial.ts";
import { asserting, card } from "./cards.ts";
import { archive } from "./documents.ts";

/** Verifies a card whose judge has `files` as its workspace, and gives `first` before its answer. */
function judge(
  site: Site,
  first: Reply,
  files: Readonly<Record<string, string | Uint8Array>> = { "a.txt": "a" },
): Promise<Answer> {
  const names = Object.keys(files);
  const prompt = { provider: "openai", model: "m", messages: [{ role: "user", content: "Look." }] };
  const action = {
    kind: "agent",
    agent: { prompt, tool_names: ["fs.list", "fs.search", "code.run"] },
    inputs: {},
    workspace: Object.fromEntries(names.map((name, at) => [`/inputs/${name}`, `inputs.s${at}`])),
  };
  const spec = {
    inputs: Object.fromEntries(names.map((_, at) => [`s${at}`, { type: "media", formats: ["text", "zip"] }])),
    steps: [{ id: "ask", action }],
    requirements: [asserting("steps.ask.output")],
  };
  const flags = names.flatMap((name, at) => ["--input", `s${at}=${name}`]);

  return withModel(site, [first, "yes"], async ({ requests }) => {
    const answer = await site
      .write({ ...files, "card.yaml": card(spec) })
      .proviso("verify", "card.yaml", ...flags);
    const told: string = requests[1]?.body.messages.at(-1).content ?? "";

    // A call that fails or is cut goes back to the model, and the step goes on.
    const isRefused = answer.text.includes('"error":') || told.includes('"truncated":true');

    return told && isRefused ? { ...answer, accepted: false, text: told } : answer;
  });
}

function python(site: Site, lines: string): Promise<Answer> {
  return judge(site, {
    calls: [{ name: "code_run", arguments: { source: `from pathlib import Path\n${lines}` } }],
  });
}

export const judgeTrials: readonly Trial[] = [
  {
    limit: "A model's HTTP reply",
    usual: 20 * KiB,
    refusal: /inconclusive.*larger than 8 MiB/s,
    bring(size, site) {
      const body = JSON.stringify(openAiWire.whole({ text: "a" }, { model: "m" }, 0)).padEnd(size);

      return judge(site, { status: 200, body });
    },
  },
  {
    limit: "A workspace",
    usual: 5 * MiB,
    refusal: /inconclusive.*workspace is larger/s,
    bring(size, site) {
      const half = archive(Math.ceil(size / 2));

      return judge(site, "yes", { "a.zip": half, "b.zip": half });
    },
  },
  {
    limit: "Tool calls in one reply",
    usual: 3,
    refusal: /inconclusive.*tool calls at once/s,
    bring: (size, site) =>
      judge(site, { calls: times(size, () => ({ name: "fs_list", arguments: { path: "/inputs" } })) }),
  },
  {
    limit: "Matches of `fs.search`, one for each unit",
    usual: 5,
    refusal: /"truncated":true/,
    bring: (size, site) =>
      judge(
        site,
        { calls: [{ name: "fs_search", arguments: { query: "refund" } }] },
        { "a.txt": "refund\n".repeat(size) },
      ),
  },
  {
    limit: "`/work`",
    usual: MiB,
    refusal: /write limit|holds more than 50 MiB/,
    bring: (size, site) => python(site, `Path('/work/a').write_text('a' * ${size})`),
  },
  {
    limit: "Entries in `/work`",
    usual: 20,
    refusal: /more than 10,000 entries/,
    works: true,
    bring: (size, site) => python(site, `for at in range(${size}): Path(f'/work/{at}').write_text('a')`),
  },
];
