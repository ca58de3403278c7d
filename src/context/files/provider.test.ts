import { execFileSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { fixture } from "../../../test/support/documents.ts";
import { computeDigest } from "../../core/digest.ts";
import type { FileEntry } from "../../subjects/files.ts";
import { filesProvider } from "./provider.ts";

interface Served {
  id: string;
  kind: string;
  title: string;
  score: number;
  content: string;
  content_digest: string;
  token_cost: number;
  citation_label: string;
  uri: string;
  provenance: { uri: string; range?: string; digest: string }[];
}

const base = mkdtempSync(join(tmpdir(), "proviso-files-"));
afterAll(() => rmSync(base, { recursive: true, force: true }));

function project(
  files: Record<string, string | Uint8Array>,
  entries: FileEntry[] = [{ kind: "path", text: "docs/**" }],
) {
  const dir = mkdtempSync(join(base, "p-"));
  const open = () => filesProvider({ dir, entries, cacheFolder: join(dir, ".proviso") });
  const provider = open();

  function write(path: string, content: string | Uint8Array) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }

  async function result(goal: string, more = {}, from = provider) {
    const reply = await from.answer({
      type: "query",
      query: { goal, max_frames: 500, max_tokens: 1e6, ...more },
    });

    return (reply as unknown as { result: { frames: Served[]; truncated: boolean } }).result;
  }

  async function verify(held: Pick<Served, "id" | "content_digest">[]) {
    const frames = held.map(({ id, content_digest }) => ({ provider_id: "p", frame_id: id, content_digest }));
    const reply = await provider.answer({ type: "verify", request: { frames } });

    return (reply as unknown as { response: { verdicts: { status: string; replacement_digest?: string }[] } })
      .response.verdicts;
  }

  for (const [path, content] of Object.entries(files)) write(path, content);

  const query = async (goal: string, more = {}) => (await result(goal, more)).frames;
  const statuses = async (held: Parameters<typeof verify>[0]) =>
    (await verify(held)).map(({ status }) => status);

  return { dir, open, provider, write, result, query, verify, statuses };
}

const path = "docs/refunds.md";
const policy = `# Refunds

## Timing

Refunds take 14 days
after the parcel arrives.

Gift cards are paid back at once.

## Example

\`\`\`sh
# not a heading

refund --all
\`\`\`
`;

describe("frames", () => {
  test("Markdown is split into paragraphs and whole fences, cited by line", async () => {
    const frames = await project({ [path]: policy }).query("refunds");

    expect(frames.map(({ id, citation_label, title }) => [id, citation_label, title]).sort()).toEqual([
      [`${path}#refunds/example:sh-not-a`, `${path} lines 12-16`, "Refunds > Example"],
      [`${path}#refunds/timing:gift-cards-are`, `${path} line 8`, "Refunds > Timing"],
      [`${path}#refunds/timing:refunds-take`, `${path} lines 5-6`, "Refunds > Timing"],
    ]);
  });

  test("a file with a BOM and CRLF gives the same frames, with provenance of its own bytes", async () => {
    const text = `Opening words.\n\n${policy}`;
    const clean = await project({ [path]: text }).query("refunds");
    const saved = await project({ [path]: `\uFEFF${text.replaceAll("\n", "\r\n")}` }).query("refunds");
    const essence = ({ uri, provenance, ...rest }: Served) => rest;

    expect(saved.map(essence)).toEqual(clean.map(essence));
    expect(saved).toHaveLength(4);

    for (const { uri, range = "", digest } of saved.flatMap(({ provenance }) => provenance)) {
      const [first = 0, last = first] = range.slice(1).split("-").map(Number);
      const lines = readFileSync(fileURLToPath(uri), "utf8").split(/(?<=\n)/);

      expect(digest).toBe(computeDigest(lines.slice(first - 1, last).join("")));
    }
  });

  test("a file whose lines end in CR alone is split alike, and addressed whole", async () => {
    const text = policy.replaceAll("\n", "\r");
    const [frame] = await project({ [path]: text }).query("parcel");

    expect(frame?.citation_label).toBe(`${path} lines 5-6`);
    expect(frame?.provenance).toEqual([{ type: "file", uri: frame?.uri, digest: computeDigest(text) }]);
  });

  test("code is split into top-level blocks, and binary files are skipped", async () => {
    const code = "function parseRefund() {\n  a();\n\n  b();\n}\n\nconst other = 1;\n";
    const frames = await project({ "docs/a.ts": code, "docs/b.bin": "refund\0" }).query("refund");

    expect(frames).toMatchObject([{ kind: "snippet", citation_label: "docs/a.ts lines 1-5" }]);
  });

  test("long lines and long blocks are cut to size, and nothing is lost", async () => {
    const text = `${"Some words here. ".repeat(900)}\n${"😀".repeat(3000)}\n${"- an item\n".repeat(900)}`;
    const frames = await project({ [path]: text }).query("refunds");
    const letters = (whole: string) => whole.replace(/\s/g, "").length;

    expect(Math.max(...frames.map(({ token_cost }) => token_cost))).toBeLessThanOrEqual(400);
    expect(letters(frames.map(({ content }) => content).join(""))).toBe(letters(text));
    expect(new Set(frames.map(({ id }) => id)).size).toBe(frames.length);
  });

  test("PDF and DOCX files are served and verified, and a damaged one is skipped", async () => {
    const { query, statuses } = project({
      "docs/terms.pdf": fixture("terms.pdf").bytes,
      "docs/terms.docx": fixture("terms.docx").bytes,
      "docs/old/terms.pdf": "%PDF-1.4 and no more",
    });
    const frames = await query("terms");
    const places = new Set(frames.map(({ citation_label }) => citation_label.replace(/ \d+$/, "")));

    expect(places).toEqual(new Set(["docs/terms.pdf page", "docs/terms.docx paragraph"]));
    expect(new Set(await statuses(frames))).toEqual(new Set(["valid"]));
  }, 30_000);
});

describe("queries", () => {
  test.each([
    ["cafe", "Le Café est fermé."],
    ["返金", "商品の返金は十四日以内です。"],
    ["http client", "Use the HTTPClient class."],
    ["charging", "We charged it."],
  ])("%s finds %s", async (goal, text) => {
    const frames = await project({ "docs/a.md": `${text}\n\nUnrelated.\n` }).query(goal);

    expect(frames.map(({ content }) => content)).toEqual([text]);
  });

  test("a rare word outranks a common one, and ties go by path", async () => {
    const files = { "docs/c.md": "the cat", "docs/b.md": "the dog", "docs/d.md": "one zebra" };
    const frames = await project(files).query("the zebra");

    expect(frames.map(({ content }) => content)).toEqual(["one zebra", "the dog", "the cat"]);
    expect(frames[0]?.score).toBe(1);
  });

  test("limits, kinds and anchors are honoured", async () => {
    const { result, query } = project({ [path]: policy, "docs/z.ts": "unrelated();" });
    const [code] = await query("unrelated");

    expect(await result("refunds", { max_frames: 1 })).toMatchObject({ frames: [{}], truncated: true });
    expect(await result("refunds", { max_tokens: 9 })).toMatchObject({
      frames: [{ token_cost: 9 }],
      truncated: true,
    });
    expect(await result("refunds", { kinds: ["snippet"] })).toMatchObject({ frames: [], truncated: false });
    expect((await query("refunds", { anchors: [code?.uri] }))[0]?.id).toBe(code?.id);
  });

  test("a saved index, whole or damaged, never serves text that the file no longer has", async () => {
    const { dir, open, write, query, result } = project({ [path]: "Parcels take 14 days." });
    await query("parcels");

    write(path, "Parcels take 30 days.");
    expect((await result("parcels", {}, open())).frames).toMatchObject([
      { content: "Parcels take 30 days." },
    ]);

    const saved = join(dir, ".proviso/index", readdirSync(join(dir, ".proviso/index"))[0] ?? "");
    writeFileSync(saved, readFileSync(saved, "utf8").replace("parcel", "damage"));
    expect((await result("parcels", {}, open())).frames).toHaveLength(1);
  });

  test("bad requests get named errors that carry their id", async () => {
    const { provider } = project({ [path]: policy });
    const query = { goal: "x", max_frames: 1, max_tokens: 1 };

    for (const envelope of [
      { type: "query", query: {} },
      { type: "query", query: { ...query, embedding: [1] } },
    ]) {
      expect(await provider.answer({ ...envelope, id: "7" })).toMatchObject({ id: "7", code: "bad_request" });
    }
    expect(await provider.answer({ type: "handshake", protocol_version: "contextgraph/2.0" })).toMatchObject({
      code: "incompatible_version",
    });
  });
});

describe("verify", () => {
  test.each([
    ["a paragraph is put above", policy.replace("Refunds take", "New.\n\nRefunds take"), "valid"],
    [
      "one that opens alike is put above",
      policy.replace("Refunds take", "Refunds take time.\n\n$&"),
      "valid",
    ],
    ["its neighbour is edited", policy.replace("at once", "later"), "valid"],
    ["its heading is reworded", policy.replace("Timing", "When"), "valid"],
    ["its opening is edited", policy.replace("Refunds take", "Returns need"), "stale"],
    ["it and its heading are edited", policy.replace("Timing", "When").replace("14", "30"), "stale"],
    ["it is deleted", policy.replace(/Refunds take.*arrives\./s, ""), "stale"],
    ["its section is deleted", policy.replace(/## Timing.*once\./s, ""), "gone"],
    ["the file turns binary", "\0", "unknown"],
  ])("when %s, the verdict follows", async (_, edited, status) => {
    const { query, write, statuses } = project({ [path]: policy });
    const held = await query("parcel");

    write(path, edited);
    expect(await statuses(held)).toEqual([status]);
  });

  test("an edited passage is stale, comes back under its id, and is valid again when undone", async () => {
    const { dir, query, write, verify, statuses } = project({ [path]: policy });
    const held = await query("parcel");

    write(path, policy.replace("14", "30"));
    const [now] = await query("parcel");
    expect(now?.id).toBe(held[0]?.id);
    expect(await verify(held)).toMatchObject([{ status: "stale", replacement_digest: now?.content_digest }]);

    write(path, policy);
    expect(await statuses(held)).toEqual(["valid"]);
    expect(
      await statuses(held.map(({ id, content_digest }) => ({ id, content_digest: `${content_digest}x` }))),
    ).toEqual(["stale"]);

    rmSync(join(dir, path));
    expect(await statuses(held)).toEqual(["gone"]);
  });

  test("equal text in another section does not vouch for an edited passage", async () => {
    const { query, write, statuses } = project({ [path]: "# Cash\n\nAllowed.\n\n# Card\n\nAllowed.\n" });
    const held = await query("allowed");

    write(path, "# Cash\n\nForbidden.\n\n# Card\n\nAllowed.\n");
    expect(await statuses(held)).toEqual(["stale", "valid"]);
  });

  test("editing or inserting one paragraph touches no other, and no id passes from live text to other text", async () => {
    const paragraph = fc
      .array(fc.constantFrom("a", "b", "7"), { minLength: 1, maxLength: 5 })
      .map((words) => words.join(" "));
    const { query, write, statuses } = project({});

    await fc.assert(
      fc.asyncProperty(
        fc.uniqueArray(paragraph, { minLength: 2, maxLength: 8 }),
        fc.nat(),
        fc.nat(1),
        async ([fresh = "", ...old], n, cut) => {
          const at = n % old.length;
          write(path, old.join("\n\n"));
          const held = await query("refunds");

          write(path, old.toSpliced(at, cut, fresh).join("\n\n"));
          const kept = held.filter(({ content }) => !cut || content !== old[at]);
          const live = [...kept, ...(await query("refunds"))];

          expect(await statuses(held)).toEqual(
            held.map((frame) => (kept.includes(frame) ? "valid" : "stale")),
          );
          expect(new Set(live.map(({ id }) => id)).size).toBe(
            new Set(live.map(({ id, content }) => `${id} ${content}`)).size,
          );
        },
      ),
      { seed: 4, numRuns: 150 },
    );
  }, 30_000);

  test("a file outside the served entries is never vouched for, whatever the id says", async () => {
    const entries: FileEntry[] = [
      { kind: "path", text: "docs/**" },
      { kind: "exclude", text: "docs/private" },
    ];
    const { dir, statuses } = project(
      { "docs/a.md": "Hello.", "b.md": "Hello.", "docs/private/c.md": "Hello." },
      entries,
    );
    const paths = ["docs/a.md", "b.md", "docs/../b.md", join(dir, "b.md"), "docs/private/c.md", "docs/\0"];
    const held = paths.map((one) => ({ id: `${one}#:hello`, content_digest: computeDigest("Hello.") }));

    expect(await statuses(held)).toEqual(["valid", "gone", "gone", "gone", "gone", "gone"]);
  });

  test("files behind links and git entries are verified, and unknown when git cannot say", async () => {
    const linked = project({ "real/a.md": "Hello." });
    symlinkSync("real", join(linked.dir, "docs"));
    expect(await linked.statuses(await linked.query("hello"))).toEqual(["valid"]);

    const tracked = project({ "docs/a.md": "Hello." }, [{ kind: "git", text: "docs" }]);
    execFileSync("git", ["init", "-q"], { cwd: tracked.dir, env: { PATH: process.env.PATH } });
    const held = await tracked.query("hello");
    expect(await tracked.statuses(held)).toEqual(["valid"]);

    writeFileSync(join(tracked.dir, ".git/index"), "damaged");
    expect(await tracked.statuses(held)).toEqual(["unknown"]);
  });
});
