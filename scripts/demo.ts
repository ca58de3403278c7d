import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";

const root = join(import.meta.dirname, "..");

// Tests pass the path of their own build.
const cli = process.argv[2] ?? join(root, "dist/cli.js");
const dir = mkdtempSync(join(tmpdir(), "proviso-demo-"));

function say(text: string): void {
  console.log(`\n# ${text}`);
}

/** Runs the command for real, and stops the demo if it does not exit as the story says. */
function proviso(expected: number, ...args: string[]): void {
  console.log(`\n$ proviso ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`);

  // With no standard input, nothing prompts.
  const { status } = spawnSync(process.execPath, [cli, ...args], {
    cwd: dir,
    env: { ...process.env, PROVISO_ACTOR: "human:demo" },
    stdio: ["ignore", "inherit", "inherit"],
  });

  if (status !== expected) throw new Error(`proviso ${args[0]} exited ${status}, not ${expected}.`);
}

function expectReleases(expected: number): void {
  const log = join(dir, "published/releases.log");
  const count = existsSync(log) ? readFileSync(log, "utf8").trimEnd().split("\n").length : 0;
  if (count !== expected) throw new Error(`There are ${count} releases, not ${expected}.`);

  say(`Releases published: ${count}.`);
}

function tellTheStory(): void {
  console.log("This runs examples/release in a scratch copy: tests, a review, then publishing.");
  console.log("The demo plays the reviewer, as human:demo. In real use, a person decides.");

  say("1. The tests pass, and the run waits for a review.");
  proviso(3, "run");

  say("2. The reviewer approves these exact bytes.");
  proviso(0, "approve", "review", "-m", "10% is what we agreed");

  say("3. After the approval, an edit to src/price.js raises the discount from 10% to 15%.");
  const price = join(dir, "src/price.js");
  writeFileSync(price, readFileSync(price, "utf8").replace("Percent = 10", "Percent = 15"));

  say("4. The tests run again and pass, but the approval was of other code. Publishing is refused.");
  proviso(3, "resume");
  proviso(0, "why", "publish");
  expectReleases(0);

  say("5. The reviewer sees what changed, and approves afresh.");
  proviso(0, "diff", "review");
  proviso(0, "approve", "review", "-m", "15% is fine");

  say("6. Now the effect runs.");
  proviso(0, "resume");
  expectReleases(1);

  say("7. The audit checks the record of all this.");
  proviso(0, "audit");
}

try {
  if (!existsSync(cli)) throw new Error("The command is not built. Run `npm ci` first.");

  const filter = (path: string): boolean => ![".proviso", "published"].includes(basename(path));
  cpSync(join(root, "examples/release"), dir, { recursive: true, filter });
  tellTheStory();
} catch (error) {
  console.error(`The demo stopped: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
} finally {
  // The copy of the approved files is read-only.
  spawnSync("chmod", ["-R", "u+w", dir]);
  rmSync(dir, { recursive: true, force: true });
}
