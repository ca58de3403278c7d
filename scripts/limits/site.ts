import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";

export const cli = join(import.meta.dirname, "../../dist/cli.cjs");

/** For each process. Node and WebAssembly reserve far more than they use, so the cap is on what is writable. */
export const memoryCap = 2 ** 30;

const longestRunMs = 120_000;

export interface Answer {
  readonly accepted: boolean;
  /** All that it said. */
  readonly text: string;
  readonly ms: number;
}

/** A scratch project, in which every program runs under the memory cap. */
export class Site {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), "proviso-limits-")));
  readonly #children: ChildProcessWithoutNullStreams[] = [];
  /** Added to the environment of what starts from now on. */
  readonly env: Record<string, string> = {};

  /** An object is written as JSON, which is YAML too. */
  write(files: Readonly<Record<string, string | Uint8Array | object>>): this {
    for (const [name, value] of Object.entries(files)) {
      const isBytes = typeof value === "string" || value instanceof Uint8Array;

      mkdirSync(dirname(join(this.dir, name)), { recursive: true });
      writeFileSync(join(this.dir, name), isBytes ? value : JSON.stringify(value));
    }

    return this;
  }

  read(name: string): string {
    return readFileSync(join(this.dir, name), "utf8");
  }

  spawn(argv: readonly string[]): ChildProcessWithoutNullStreams {
    const env = { PATH: process.env.PATH, HOME: this.dir, PROVISO_ACTOR: "human:limits", ...this.env };
    const capped = ["-c", `ulimit -c 0 && ulimit -d ${memoryCap / 1024} && exec "$@"`, "sh", ...argv];
    const child = spawn("/bin/sh", capped, {
      cwd: this.dir,
      env,
      timeout: longestRunMs,
      killSignal: "SIGKILL",
    });

    this.#children.push(child);
    return child;
  }

  async exec(argv: readonly string[], input = ""): Promise<Answer> {
    const start = performance.now();
    const child = this.spawn(argv);

    // A refusal need not read all of its input.
    child.stdin.on("error", () => {}).end(input);
    const [out, err, [code, signal]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);

    return { accepted: code === 0, text: `${out}${err}${signal ?? ""}`, ms: performance.now() - start };
  }

  proviso(...args: string[]): Promise<Answer> {
    return this.exec([process.execPath, cli, ...args, "--json"]);
  }

  remove(): void {
    for (const child of this.#children) child.kill("SIGKILL");
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}
