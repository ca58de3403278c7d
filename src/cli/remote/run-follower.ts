// Reads a remote run's event stream, and reconnects when it drops.
import { setTimeout as sleep } from "node:timers/promises";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { ProvisoError } from "../../core/error.ts";
import type { ForegroundOptions } from "../../project/commands/drive.ts";
import { ProgressProjector } from "../../project/queries/progress.ts";
import type { HttpClient } from "./http-client.ts";

/** Thirty seconds in all, which is long enough for the server to restart. */
const maxReconnects = 60;
const reconnectDelayMs = 500;

/** Follows a run on a server, and reports its progress as a run here would. */
export class RunFollower {
  readonly #client: HttpClient;
  readonly #path: string;
  readonly #projector: ProgressProjector;

  constructor(client: HttpClient, run: string) {
    this.#client = client;
    this.#path = `/v1/runs/${encodeURIComponent(run)}`;
    this.#projector = new ProgressProjector(run);
  }

  /** Reads what has happened so far, and reports none of it. */
  async catchUp(): Promise<void> {
    await this.#read("now", {});
  }

  /** Returns when the run stops. The signal ends only the following: the run goes on. */
  async follow(watch: ForegroundOptions): Promise<void> {
    for (const progress of this.#projector.opening()) await watch.onProgress?.(progress);

    for (let tries = 0; !watch.signal?.aborted; tries++) {
      const { seq } = this.#projector;

      try {
        if (await this.#read("stop", watch)) return;
      } catch (error) {
        if (watch.signal?.aborted) return;

        const isTransient = error instanceof ProvisoError && /^SERVER_(UNREACHABLE|BUSY)$/.test(error.code);
        if (!isTransient || tries >= maxReconnects) throw error;
      }

      if (this.#projector.seq > seq) tries = 0;
      await sleep(reconnectDelayMs);
    }
  }

  /** Whether the stream was read to its end. */
  async #read(until: "now" | "stop", watch: ForegroundOptions): Promise<boolean> {
    const messages: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (message) => messages.push(message) });
    const decoder = new TextDecoder();
    const options = {
      query: { until },
      headers: { "last-event-id": `${this.#projector.seq}` },
      signal: watch.signal,
    };

    for await (const bytes of this.#client.stream(`${this.#path}/events`, options)) {
      parser.feed(decoder.decode(bytes, { stream: true }));

      for (const { event, data } of messages.splice(0)) {
        if (event === "end") return true;
        await this.#report(data, watch);
      }
    }

    return false;
  }

  async #report(event: string, { onProgress, signal }: ForegroundOptions): Promise<void> {
    const updates = this.#projector.take(event);
    if (!onProgress) return;

    for (const update of updates) {
      if (update.type !== "printed") {
        await onProgress(update);
        continue;
      }

      for await (const bytes of this.#client.stream(`${this.#path}/log/${update.attempt}`, { signal })) {
        await onProgress({ type: "output", step: update.step, item: update.item, bytes });
      }
    }
  }
}
