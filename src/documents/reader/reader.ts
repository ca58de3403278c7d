import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Fault, Got } from "../../core/result.ts";
import type { ExtractableFormat } from "../formats.ts";
import { inMebibytes, mebibyte } from "../limits.ts";

export interface Request {
  readonly format: ExtractableFormat;
  readonly bytes: Uint8Array;
}

export interface Reply {
  /** The extraction as JSON text. */
  readonly result: Got<string>;
  readonly residentBytes: number;
}

export interface Allowance {
  readonly timeMs: number;
  readonly memoryBytes: number;
}

export const stopped: Fault = { fault: "reading the file was stopped", transient: true };

/**
 * A process, not a thread: a thread's limits cover its heap but not its buffers, which is where a
 * compressed PDF stream grows, and a failed allocation in a thread can abort the whole program.
 */
export class Reader {
  readonly #allowance: Allowance;
  readonly #child: ChildProcess;
  #settle: ((result: Got<string>) => void) | undefined;

  constructor(allowance: Allowance) {
    this.#allowance = allowance;
    this.#child = start(allowance.memoryBytes);

    this.#child.on("error", (error) => this.#fail(broke(error.message)));
    this.#child.on("exit", (code, signal) => this.#fail(this.#causeOf(code, signal)));
    this.#child.on("message", ({ result, residentBytes }: Reply) => {
      // What one file left behind must not count against the next.
      if (residentBytes > allowance.memoryBytes / 3) this.end();
      this.#settle?.(result);
    });

    // Only the timer of a read in progress keeps the program alive.
    this.#child.unref();
    this.#child.channel?.unref();
  }

  get isAlive(): boolean {
    return this.#child.connected && !this.#child.killed;
  }

  read(request: Request, signal: AbortSignal | undefined): Promise<Got<string>> {
    const { timeMs } = this.#allowance;
    const late = { fault: `reading the file took more than ${timeMs / 1000} s`, transient: true };

    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#fail(late), timeMs);
      const stop = () => this.#fail(stopped);
      signal?.addEventListener("abort", stop);

      this.#settle = (result) => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", stop);
        this.#settle = undefined;
        resolve(result);
      };
      if (this.#child.connected) this.#child.send(request);
    });
  }

  end(): void {
    if (this.#child.pid !== undefined) this.#child.kill("SIGKILL");
  }

  #fail(fault: Fault): void {
    this.end();
    this.#settle?.(fault);
  }

  /** The watchdog kills; V8 aborts or traps when its heap is full. */
  #causeOf(code: number | null, signal: NodeJS.Signals | null): Fault {
    return signal === "SIGKILL" || signal === "SIGABRT" || signal === "SIGTRAP"
      ? { fault: `reading the file took more than ${inMebibytes(this.#allowance.memoryBytes)} of memory` }
      : broke(`it ended with ${signal ?? `exit code ${code}`}`);
  }
}

function broke(why: string): Fault {
  return { fault: `the process that reads documents failed: ${why}`, transient: true };
}

function start(memoryBytes: number): ChildProcess {
  const isSource = import.meta.url.endsWith(".ts");
  const program = new URL(isSource ? "./main.ts" : "./document-reader.js", import.meta.url);
  const loader = isSource
    ? ["--import", pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href]
    : [];

  return fork(fileURLToPath(program), [String(memoryBytes)], {
    execArgv: [...loader, `--max-old-space-size=${memoryBytes / mebibyte}`],
    env: {},
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
}
