import { Worker } from "node:worker_threads";
import { messageOf } from "../../core/error.ts";
import { type Answer, answerOf, type FromChecker, type Requests, type ToChecker } from "./protocol.ts";
import { pack, type Transfer, unpack } from "./transfer.ts";

/** How long a stopped job has to end the processes that it started. */
const graceMs = 500;

/** A thread that does one job at a time, and can be ended in the middle of one. */
export class Checker {
  isAlive = true;
  readonly #worker = new Worker(new URL("./checker.js", import.meta.url), {
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
  });
  #job: { readonly requests: Partial<Requests>; settle(answer: Answer): void } | undefined;

  constructor() {
    this.#worker.on("message", (sent: Transfer<FromChecker>) => void this.#receive(unpack(sent)));
    this.#worker.on("error", (error) => this.#die(messageOf(error)));
    this.#worker.on("exit", () => this.#die("it was ended"));
  }

  async run(job: ToChecker, requests: Partial<Requests>, signal: AbortSignal): Promise<Answer> {
    let timer: NodeJS.Timeout | undefined;
    const stop = (): void => {
      this.#send({ kind: "stop" });
      timer = setTimeout(() => this.stop(), graceMs);
    };

    signal.addEventListener("abort", stop);
    this.#worker.ref();

    try {
      return await new Promise<Answer>((settle) => {
        this.#job = { requests, settle };
        this.#send(job);
      });
    } finally {
      this.#job = undefined;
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
    if (!this.#job) return;
    if (message.kind === "done") return this.#job.settle(message.answer);

    const asked = this.#job.requests[message.method]?.(message.argument as never);
    this.#send({
      kind: "held",
      id: message.id,
      answer: await answerOf(asked ?? Promise.reject(new TypeError(`This job has no ${message.method}`))),
    });
  }

  #die(cause: string): void {
    this.isAlive = false;
    this.#job?.settle({ message: `The checker stopped: ${cause}` });
  }
}
