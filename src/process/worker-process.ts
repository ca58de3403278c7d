// The parent's side of a child process that answers one request at a time. `worker-child.ts` is the other side.
// A thread would not do: its limits cover its heap but not its buffers, native code in it cannot be stopped,
// and a failed allocation in it can abort the whole program.
import { type ChildProcess, type Serializable, spawn } from "node:child_process";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { PooledWorker } from "./pool.ts";
import type { WorkerMessage } from "./worker-child.ts";

const startMs = 60_000;
const longestTimerMs = 2 ** 31 - 1;
const keptOutputLength = 200;

export interface WorkerProgram {
  /** The name of its entry in tsdown.config.ts. */
  readonly entry: string;
  /** The path of that entry below src, for when proviso runs from its source. */
  readonly source: string;
  readonly nodeOptions: readonly string[];
  readonly argument: string;
  readonly env: NodeJS.ProcessEnv;
}

/** Why a request got no reply. The process is dead after each of these. */
export type WorkerFailure =
  | { readonly kind: "stopped" }
  | { readonly kind: "timeout"; readonly ms: number; readonly hadStarted: boolean }
  | { readonly kind: "error"; readonly message: string }
  | {
      readonly kind: "exit";
      readonly code: number | null;
      readonly signal: NodeJS.Signals | null;
      readonly hadStarted: boolean;
      /** The start of its standard output, where it may have said why. */
      readonly output: string;
    };

type Outcome<Reply> = WorkerMessage<Reply> | { readonly failure: WorkerFailure };

export class WorkerProcess<Request extends Serializable, Reply> implements PooledWorker {
  readonly #child: ChildProcess;
  #hasStarted = false;
  #isAlive = true;
  #settle: ((outcome: Outcome<Reply>) => void) | undefined;

  constructor(program: WorkerProgram) {
    const args = [...program.nodeOptions, ...locateProgram(program), program.argument, String(process.pid)];
    let output = "";

    this.#child = spawn(process.execPath, args, {
      env: program.env,
      stdio: ["ignore", "pipe", "ignore", "ipc"],
      serialization: "advanced",
      windowsHide: true,
    });

    this.#child.stdout?.on("data", (text) => {
      output = `${output}${text}`.slice(0, keptOutputLength);
    });
    this.#child.on("message", (message: WorkerMessage<Reply>) => this.#settle?.(message));
    this.#child.on("error", ({ message }) => this.#fail({ kind: "error", message }));
    this.#child.on("close", (code, signal) =>
      this.#fail({ kind: "exit", code, signal, hadStarted: this.#hasStarted, output }),
    );

    // Only the timer of a request in progress keeps the parent alive.
    this.#child.unref();
    this.#child.channel?.unref();
    (this.#child.stdout as Socket | null)?.unref();
  }

  get isAlive(): boolean {
    return this.#isAlive;
  }

  /** Sends a request and waits for its reply. The time that the process takes to start is not counted. */
  async request(
    request: Request,
    timeoutMs: number,
    signal?: AbortSignal,
  ): Promise<{ readonly reply: Reply } | { readonly failure: WorkerFailure }> {
    if (!this.#hasStarted) {
      const greeting = await this.#receive(startMs, signal);
      if ("failure" in greeting) return greeting;
      this.#hasStarted = true;
    }

    this.#child.send(request);
    const outcome = await this.#receive(timeoutMs, signal);
    if ("isSpent" in outcome && outcome.isSpent) this.stop();

    return outcome;
  }

  stop(): void {
    this.#fail({ kind: "stopped" });
  }

  #receive(ms: number, signal: AbortSignal | undefined): Promise<Outcome<Reply>> {
    return new Promise((resolve) => {
      const abort = (): void => this.stop();
      const expire = (): void => {
        if (this.#settle === settle) this.#fail({ kind: "timeout", ms, hadStarted: this.#hasStarted });
      };

      // If the parent was busy, a reply that came in time is still unread when the timer fires.
      const timer = setTimeout(() => setImmediate(expire), Math.min(ms, longestTimerMs));

      const settle = (outcome: Outcome<Reply>): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
        this.#settle = undefined;
        resolve(outcome);
      };

      this.#settle = settle;
      signal?.addEventListener("abort", abort);
      if (signal?.aborted) abort();
    });
  }

  #fail(failure: WorkerFailure): void {
    this.#isAlive = false;
    if (this.#child.pid !== undefined) this.#child.kill("SIGKILL");
    this.#settle?.({ failure });
  }
}

/** Node's arguments to run the program: its entry in the bundle, or its source with a TypeScript loader. */
function locateProgram({ entry, source }: WorkerProgram): string[] {
  const here = import.meta.url;
  if (!here.endsWith(".ts")) return [fileURLToPath(new URL(`./${entry}.js`, here))];

  const loader = pathToFileURL(createRequire(here).resolve("tsx")).href;

  return ["--import", loader, fileURLToPath(new URL(`../${source}`, here))];
}
