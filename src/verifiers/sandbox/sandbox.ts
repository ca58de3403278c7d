import { type ChildProcess, spawn } from "node:child_process";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Fault, Got } from "../../core/result.ts";
import type { Answer, Job, Reply, Runtime } from "./protocol.ts";

const startMs = 60_000;
const longestTimerMs = 2 ** 31 - 1;

export const cancelled: Fault = { fault: "the code was cancelled" };

/** A process that runs one job at a time. A thread would not do: native code cannot be stopped, and may abort. */
export class Sandbox {
  readonly #child: ChildProcess;
  #ready = false;
  #alive = true;
  #lastWords = "";
  #settle: (heard: Got<unknown>) => void = () => {};

  constructor(runtime: Runtime) {
    this.#child = spawn(process.execPath, ["--stack-size=4000", ...program(), runtime, String(process.pid)], {
      env: { TZ: "UTC" },
      stdio: ["ignore", "pipe", "ignore", "ipc"],
      serialization: "advanced",
      windowsHide: true,
    });

    this.#child.stdout?.on("data", (words) => {
      this.#lastWords += words;
    });
    this.#child.on("message", (value) => this.#settle({ value }));
    this.#child.on("error", (error) =>
      this.#end({ fault: `the sandbox failed: ${error.message}`, transient: true }),
    );
    this.#child.on("close", (code, signal) => this.#end(this.#deathOf(runtime, signal ?? `exit ${code}`)));

    // Only the timer of a running job keeps the program alive.
    this.#child.unref();
    this.#child.channel?.unref();
    (this.#child.stdout as Socket | null)?.unref();
  }

  get alive(): boolean {
    return this.#alive;
  }

  /** The time that the process takes to start does not count against the job. */
  async run(job: Job, timeoutMs: number, signal: AbortSignal | undefined): Promise<Got<Answer>> {
    if (!this.#ready) {
      const started = await this.#hear(startMs, "the sandbox did not start", signal);
      if ("fault" in started) return started;
      this.#ready = true;
    }

    this.#child.send(job);
    const heard = await this.#hear(timeoutMs, "the code timed out", signal);
    if ("fault" in heard) return heard;

    const { spent, ...result } = heard.value as Reply;
    if (spent) this.stop();

    return result;
  }

  stop(): void {
    this.#end(cancelled);
  }

  #hear(ms: number, overdue: string, signal: AbortSignal | undefined): Promise<Got<unknown>> {
    return new Promise((resolve) => {
      const abort = (): void => this.stop();
      const expire = (): void => {
        if (this.#settle === settle) this.#end({ fault: `${overdue} after ${ms / 1000} s`, transient: true });
      };

      // If this program was busy, a reply that came in time is still unread when the timer fires.
      const timer = setTimeout(() => setImmediate(expire), Math.min(ms, longestTimerMs));

      const settle = (heard: Got<unknown>): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
        this.#settle = () => {};
        resolve(heard);
      };

      this.#settle = settle;
      signal?.addEventListener("abort", abort);
      if (signal?.aborted) abort();
    });
  }

  #end(fault: Fault): void {
    this.#alive = false;
    this.#child.kill("SIGKILL");
    this.#settle(fault);
  }

  #deathOf(runtime: Runtime, cause: string): Fault {
    if (this.#lastWords) return { fault: this.#lastWords.slice(0, 200) };
    if (!this.#ready)
      return { fault: `the ${runtime} sandbox could not start (${cause}); reinstall proviso` };
    if (cause === "SIGSEGV" || cause === "SIGABRT" || cause === "SIGBUS") {
      return {
        fault: `the code crashed its sandbox (${cause}), most likely with a value too deep or too large`,
      };
    }

    return { fault: `the sandbox was stopped from outside (${cause})`, transient: true };
  }
}

/** The bundle has an entry of its own for the process. The source needs a loader. */
function program(): string[] {
  const here = import.meta.url;
  if (!here.endsWith(".ts")) return [fileURLToPath(new URL("./sandbox.js", here))];

  return [
    "--import",
    pathToFileURL(createRequire(here).resolve("tsx")).href,
    fileURLToPath(new URL("./guest/main.ts", here)),
  ];
}
