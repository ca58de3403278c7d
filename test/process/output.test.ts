import { describe } from "vitest";
import { isLong } from "../support/long.ts";
import { works } from "../support/processes.ts";
import { cli, type Scratch, test, until } from "../support/project.ts";
import { exits, publish, release, review, tests } from "../support/release.ts";

const megabyte = 2 ** 20;

const reportPeak = `process.on("exit", () => require("fs").writeFileSync("peak", String(process.resourceUsage().maxRSS)));`;

/** Runs a step that prints this much, half in lines and half as one endless line. */
async function print(project: Scratch, bytes: number) {
  const half = `head -c ${bytes / 2}`;
  const run = `${half} <(yes ${"x".repeat(199)}); ${half} /dev/zero | tr '\\0' y`;
  project.write({ "peak.cjs": reportPeak, "proviso.yaml": { name: "loud", steps: [{ id: "print", run }] } });

  // A pipe, not /dev/null: what a reader has yet to take must not pile up either.
  const script = '{ node -r ./peak.cjs "$0" run 2>&1; echo $? > code; } | wc -c';
  await project.exec(["sh", "-c", script, cli]);

  // The screen shows only part of a flood, but the log keeps all of it.
  const { stdout } = await project.exec(["sh", "-c", "proviso log print | wc -c"]);

  return {
    code: Number(project.read("code")),
    kept: Number(stdout),
    peak: Number(project.read("peak")) * 1024,
  };
}

const forgeries = [
  "\x1b[77A",
  "\x1b[3J",
  "\x1b[8m",
  "\x1b]0;forged",
  "\x1bc",
  "\x9b77A",
  "\rFORGED",
  "\b\b\b",
];

const screens = [
  { command: "run", shows: "printed-end", prompt: "Your decision on review" },
  { command: "approve review", shows: "noted-end", prompt: "Approve review" },
];

describe("a step's output", () => {
  const size = isLong ? 1024 : 400;

  test(`of ${size} MiB leaves memory flat`, { timeout: 900_000 }, async ({ scratch, expect }) => {
    const quiet = await print(scratch(), megabyte);
    const loud = await print(scratch(), size * megabyte);

    expect([quiet.code, loud.code]).toEqual([0, 0]);
    expect(loud.kept).toBeGreaterThanOrEqual(size * megabyte);
    expect(quiet.peak).toBeGreaterThan(10 * megabyte);
    expect(loud.peak - quiet.peak).toBeLessThan(200 * megabyte);
  });

  test("stays text in a later step's environment and arguments", async ({ scratch, expect }) => {
    const text = "it's $(touch x) `touch x` \"; touch x; ${{ steps.say.status }} $HOME $&";
    const output = "${{ steps.say.output }}";
    const steps = [
      { id: "say", run: "cat said" },
      { id: "env", run: 'printf %s "$SAID" > from-env', env: { SAID: output } },
      { id: "argv", run: ["sh", "-c", 'printf %s "$0" > from-argv', output] },
    ];
    const project = scratch({ said: `${text}\n`, "proviso.yaml": { name: "text", steps } });

    await exits(project, 0, "run");

    expect([project.read("from-env"), project.read("from-argv")]).toEqual([text, text]);
    expect(project.exists("x")).toBe(false);
  });

  test("cannot be placed in a shell string", async ({ scratch, expect }) => {
    const steps = [
      { id: "say", run: "touch started" },
      { id: "echo", run: "echo ${{ steps.say.output }}" },
    ];
    const project = scratch({ "proviso.yaml": { name: "text", steps } });

    expect((await exits(project, 2, "run")).error.code).toBe("WORKFLOW_INVALID");
    expect(project.exists("started")).toBe(false);
  });

  for (const { command, shows, prompt } of screens) {
    test(`cannot redraw the prompt of \`${command}\` on a terminal`, async ({ scratch, expect, skip }) => {
      skip(!works("script", "-qec", "true", "/dev/null"), "needs util-linux's script for a terminal");

      const say = { id: "say", run: "cat forged; cat forged >&2" };
      const gate = { ...review.gate, binds: ["notes.md", "step:say"] };
      const project = scratch(release([tests, say, { ...review, gate }, publish])).write({
        forged: `${forgeries.join(" \\ ")} \x07 printed-end\n`,
        "notes.md": `${forgeries.join(" \\ ")} \x07 noted-end\n`,
      });
      if (command !== "run") await exits(project, 3, "run");

      const keys = "{ until [ -e leave ] || [ ! -e notes.md ]; do sleep 0.05; done; printf '\\003'; }";
      const terminal = `${keys} | script -qec 'stty cols 200 rows 50; proviso ${command}' /dev/null`;
      const session = project.spawn(["sh", "-c", terminal], { env: { TERM: "xterm-256color" } });

      await until(() => session.output().includes(prompt)).finally(() => project.write({ leave: "" }));
      const { stdout } = await session.done;

      expect(stdout).toContain(shows);
      expect(forgeries.filter((forgery) => stdout.includes(forgery))).toEqual([]);
      expect(project.lines("effects.log")).toEqual([]);
    });
  }
});
