import { symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Answer, Site } from "../site.ts";
import { cut, KiB, MiB, nested, type Trial, times, unlessCut } from "../trial.ts";

export function workflow(step: object, more: object = {}): object {
  return { name: "a", ...more, steps: [{ id: "a", ...step }] };
}

export function check(site: Site, file: string | object): Promise<Answer> {
  return site.write({ "proviso.yaml": file }).proviso("check");
}

export function run(site: Site, file: object): Promise<Answer> {
  return site.write({ "proviso.yaml": file }).proviso("run");
}

function calling(input: string): string {
  return `name: a\nsteps:\n  - id: a\n    call: a\n    with: ${input}\n`;
}

/** Approves a gate that binds `entry`. */
async function approve(site: Site, entry: string, ...flags: string[]): Promise<Answer> {
  await run(site.write({ file: "a" }), workflow({ gate: { binds: [entry] } }));

  return site.proviso("approve", "a", ...flags);
}

/** The names f1 to fN, each a link to the one before it. */
function linkChain(site: Site, length: number): string {
  for (let at = 1; at <= length; at++) symlinkSync(at > 1 ? `f${at - 1}` : "file", join(site.dir, `f${at}`));

  return `f${length}`;
}

/** Approves files with the first contents, and compares the second with them. */
async function diff(site: Site, before: readonly string[], after: readonly string[]): Promise<Answer> {
  const filesOf = (texts: readonly string[]): Record<string, string> =>
    Object.fromEntries(texts.map((text, at) => [`tree/${1000 + at}`, text]));

  await approve(site.write(filesOf(before)), "tree");

  return site.write(filesOf(after)).proviso("diff", "a");
}

function isKept(shown: string): boolean {
  return !shown.includes("was not kept");
}

/** Distinct contents, each small enough to be kept, of `size` bytes together. */
function pieces(size: number): string[] {
  return times(128, (at) => String(at).padEnd(Math.ceil(size / 128), "a"));
}

export const workflowTrials: readonly Trial[] = [
  {
    limit: "Workflow file",
    usual: 20 * KiB,
    refusal: /WORKFLOW_INVALID.*is over/s,
    bring(size, site) {
      const steps = times(
        Math.floor(size / 400),
        (at) => `  - { id: s${at}, run: "true", gate: { binds: [a] } }\n`,
      );

      return check(site, `name: a\nsteps:\n${steps.join("")}#`.padEnd(size));
    },
  },
  {
    limit: "YAML tokens in it",
    usual: 5000,
    refusal: /WORKFLOW_INVALID.*tokens/s,
    // An item is three tokens, which take far more memory than blank lines would.
    bring: (size, site) => check(site, calling(`[${"1,".repeat(size / 3)}]`)),
  },
  {
    limit: "Its values, with aliases expanded",
    usual: 2000,
    refusal: /WORKFLOW_INVALID.*values/s,
    bring: (size, site) =>
      check(site, calling(`[&a [${"1,".repeat(999)}], ${"*a, ".repeat(size / 1000 - 1)}]`)),
  },
  {
    limit: "Its text, with aliases expanded",
    usual: 20 * KiB,
    refusal: /WORKFLOW_INVALID.*of text/s,
    bring: (size, site) => check(site, calling(`[&a ${"a".repeat(KiB)}, ${"*a, ".repeat(size / KiB - 1)}]`)),
  },
  {
    limit: "Its levels of nesting",
    usual: 6,
    refusal: /WORKFLOW_INVALID.*deep/s,
    bring: (size, site) => check(site, calling(nested(size - 2))),
  },
  {
    limit: "A step's `timeout`",
    usual: 3_600_000,
    refusal: /WORKFLOW_INVALID.*timeout/s,
    bring: (size, site) => run(site, workflow({ run: "true", timeout: `${size}ms` })),
  },
  {
    limit: "A template with its values put in",
    usual: 10 * KiB,
    refusal: /longer than 32 MiB/,
    bring(size, site) {
      const agent = { prompt: "${{ inputs.a }}".repeat(Math.ceil(size / KiB)) };
      const agents = { a: { use: "command", command: ["wc", "-c"] } };

      return run(site, workflow({ agent }, { agents, inputs: { a: { default: "a".repeat(KiB) } } }));
    },
  },
  {
    limit: "A command's output, as `steps.ID.output`",
    usual: 10 * KiB,
    refusal: /was cut at/,
    bring(size, site) {
      const steps = [
        { id: "a", run: `printf '%${size}s' a` },
        { id: "b", run: "true", each: { in: "steps.a.output" } },
      ];

      return run(site, { name: "a", steps });
    },
  },
  {
    limit: "Items of `each`",
    usual: 50,
    refusal: /items; the limit is/,
    bring: (size, site) =>
      run(
        site.write({ list: times(size, String) }),
        workflow({ files_exist: ["list"], each: { in: "list" } }),
      ),
  },
  {
    limit: "A file that lists them",
    usual: 100 * KiB,
    refusal: /over the limit of .* for a list/,
    bring: (size, site) =>
      run(site.write({ list: "a".padEnd(size) }), workflow({ run: "true", each: { in: "list" } })),
  },
  {
    limit: "Characters in a comment",
    usual: 200,
    refusal: /USAGE.*comment/s,
    bring: (size, site) => approve(site, "file", "-m", "a".repeat(size)),
  },
  {
    limit: "Characters in an entry of `binds`",
    usual: 40,
    refusal: /GATE_SUBJECTS_MISSING.*is longer than/s,
    bring: (size, site) => approve(site, "file".padEnd(size, "*")),
  },
  {
    limit: "Brace alternatives in an entry",
    usual: 10,
    refusal: /GATE_SUBJECTS_MISSING.*alternatives/s,
    bring: (size, site) => approve(site.write({ a1: "a" }), `a{1..${size}}*`),
  },
  {
    limit: "Links in one path",
    usual: 1,
    refusal: /GATE_SUBJECTS_MISSING.*link/s,
    bring: (size, site) => approve(site, linkChain(site, size)),
  },
  {
    limit: "Folders that an entry reaches through links",
    usual: 500,
    refusal: /GATE_SUBJECTS_MISSING.*through links/s,
    bring(size, site) {
      site.write({ "tree/file": "a", ...Object.fromEntries(times(99, (at) => [`shared/${at}/other`, ""])) });
      for (let at = 0; at < size / 100; at++) symlinkSync("../shared", join(site.dir, `tree/${at}`));

      return approve(site, "tree/**/file");
    },
  },
  {
    limit: "Problems reported at once",
    usual: 3,
    refusal: cut,
    async bring(size, site) {
      const answer = await check(site, {
        name: "a",
        steps: times(size, (at) => ({ id: `s${at}`, run: "true", odd: 1 })),
      });
      const { problems } = JSON.parse(answer.text).error;

      return unlessCut({ ...answer, accepted: true }, () => problems.length === size);
    },
  },
  {
    limit: "`feedback`",
    usual: KiB,
    refusal: cut,
    async bring(size, site) {
      // Each attempt gives only its last 16 KiB, so it takes several.
      const each = { in: ["p", "q", "r", "s"], concurrency: 4 };
      const steps = [
        { id: "a", run: `printf '%${Math.ceil(size / 4)}s' a; sleep 0.2; false`, each, on: { failed: "b" } },
        { id: "b", run: 'printf %s "$TEXT" > seen', env: { TEXT: "${{ feedback }}" } },
      ];

      return unlessCut(await run(site, { name: "a", steps }), () => site.read("seen").length >= size);
    },
  },
  {
    limit: "`$PROVISO_USAGE`",
    usual: 100,
    refusal: cut,
    async bring(size, site) {
      const step = { run: 'cp usage "$PROVISO_USAGE"', spend: { budget: "b", max: "1" } };
      const file = workflow(step, { budgets: { b: { max: "5", currency: "USD" } } });
      const answer = await run(site.write({ usage: '{"cost": "0.5"}'.padEnd(size) }), file);

      return unlessCut(answer, (text) => /"unknown_calls": ?0/.test(text));
    },
  },
  {
    limit: "A file whose content is kept for `diff`",
    usual: 20 * KiB,
    refusal: cut,
    bring: async (size, site) => unlessCut(await diff(site, ["a".repeat(size)], ["b"]), isKept),
  },
  {
    limit: "New content kept for one decision",
    usual: MiB,
    refusal: cut,
    bring: async (size, site) =>
      unlessCut(await diff(site, pieces(size), pieces(size).with(-1, "b")), isKept),
  },
  {
    limit: "Text in one `diff`",
    usual: 100 * KiB,
    refusal: cut,
    bring: async (size, site) =>
      unlessCut(await diff(site, ["a"], [...pieces(size), "last"]), (text) => !text.includes("not shown")),
  },
  {
    limit: "Differing lines in one file",
    usual: 50,
    refusal: cut,
    async bring(size, site) {
      const answer = await diff(site, ["same\n"], [`same\n${"new\n".repeat(size)}`]);

      return unlessCut(answer, (text) => !text.includes("-same"));
    },
  },
];
