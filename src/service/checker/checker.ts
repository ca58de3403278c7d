// The main thread's handle on one checker thread.

import { Worker } from "node:worker_threads";
import { errorMessage } from "../../core/error.ts";
import {
  type CheckerReply,
  type CheckerRequests,
  type FromChecker,
  type ToChecker,
  toReply,
} from "./protocol.ts";
import { pack, type Transfer, unpack } from "./transfer.ts";

/** How long a stopped task has to end the processes that it started. */
const graceMs = 500;

/** A thread that does one task at a time, and can be ended in the middle of one. */
export class Checker {
  isAlive = true;
  readonly #worker = new Worker(new URL("./checker.js", import.meta.url), {
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
  });
  #task: { readonly requests: Partial<CheckerRequests>; settle(answer: CheckerReply): void } | undefined;

  constructor() {
    this.#worker.on("message", (sent: Transfer<FromChecker>) => void this.#receive(unpack(sent)));
    this.#worker.on("error", (error) => this.#die(errorMessage(error)));
    this.#worker.on("exit", () => this.#die("it was ended"));
  }

  async run(task: ToChecker, requests: Partial<CheckerRequests>, signal: AbortSignal): Promise<CheckerReply> {
    let timer: NodeJS.Timeout | undefined;
    const stop = (): void => {
      this.#send({ kind: "stop" });
      timer = setTimeout(() => this.stop(), graceMs);
    };

    signal.addEventListener("abort", stop);
    this.#worker.ref();

    try {
      return await new Promise<CheckerReply>((settle) => {
        this.#task = { requests, settle };
        this.#send(task);
      });
    } finally {
      this.#task = undefined;
      this.#worker.unref();
      signal.removeEventListener("abort", stop);
      clearTimeout(timer);
    }
  }

  stop(): void {
    this.#die("it was ended");
    void this.#worker.terminate();
  }

  #send(message: ToChecker): void {
    this.#worker.postMessage(pack(message));
  }

  async #receive(message: FromChecker): Promise<void> {
    if (!this.#task) return;
    if (message.kind === "done") return this.#task.settle(message.answer);

    const asked = this.#task.requests[message.method]?.(message.argument as never);
    this.#send({
      kind: "held",
      id: message.id,
      answer: await toReply(asked ?? Promise.reject(new TypeError(`This task has no ${message.method}`))),
    });
  }

  #die(cause: string): void {
    this.isAlive = false;
    this.#task?.settle({ message: `The checker stopped: ${cause}` });
  }
}
