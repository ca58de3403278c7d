import { computeDigest } from "../core/digest.ts";
import type { Blob, Spool } from "../store/store.ts";
import type { RunContext } from "./run-context.ts";

const maxTailBytes = 16 * 1024;

/**
 * Sends an attempt's output to the store and to the progress reporter. Only the last 16 KiB stay in memory.
 */
export class AttemptLogWriter {
  readonly attached = new Map<string, Blob>();
  readonly #drive: RunContext;
  readonly #name: string;
  readonly #source: { readonly step: string; readonly item: string | null };
  #spool: Spool | undefined;
  #tail: Uint8Array = new Uint8Array();

  constructor(ctx: RunContext, name: string, step: string, item: string | null) {
    this.#drive = ctx;
    this.#name = name;
    this.#source = { step, item };
  }

  readonly print = (bytes: Uint8Array): void | Promise<void> => {
    const joined = bytes.length >= maxTailBytes ? bytes : Buffer.concat([this.#tail, bytes]);
    this.#tail = joined.subarray(-maxTailBytes);

    return this.printAdvice(bytes);
  };

  /** Prints advice for the user. It is left out of the tail, which may be given to an agent as feedback. */
  readonly printAdvice = (bytes: Uint8Array): void | Promise<void> => {
    this.#spool ??= this.#drive.store.blobs.spool(this.#name);
    this.#spool.write(bytes);

    return this.#drive.report({ type: "output", ...this.#source, bytes });
  };

  readonly attach = (name: string, text: string): void => {
    const bytes = Buffer.from(this.#drive.masker.text(text));
    this.attached.set(name, { digest: computeDigest(bytes), size: bytes.length, bytes });
  };

  get tail(): string | undefined {
    return Buffer.from(this.#tail).toString().replaceAll("\0", "").trimEnd() || undefined;
  }

  async seal(): Promise<Blob | undefined> {
    return this.#spool?.seal();
  }
}
