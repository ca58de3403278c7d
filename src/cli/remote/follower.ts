import { setTimeout as sleep } from "node:timers/promises";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { ProvisoError } from "../../core/error.ts";
import type { Driving } from "../../project/commands/run.ts";
import { ProgressProjector } from "../../project/queries/progress.ts";
import type { Client } from "./client.ts";

/** Together they outlast a restart of the server. */
const mostTries = 60;
const pauseMs = 500;

/** Follows a run on a server, and reports its progress as a run here would. */
export class Follower {
  readonly #client: Client;
  readonly #path: string;
  readonly #story: ProgressProjector;

  constructor(client: Client, run: string) {
    this.#client = client;
    this.#path = `/v1/runs/${encodeURIComponent(run)}`;
    this.#story = new ProgressProjector(run);
  }

  /** Reads what has happened so far, and reports none of it. */
  async catchUp(): Promise<void> {
    await this.#read("now", {});
  }

  /** Returns when the run stops. The signal ends only the following: the run goes on. */
  async follow(watch: Driving): Promise<void> {
    for (const progress of this.#story.opening()) await watch.onProgress?.(progress);

    for (let tries = 0; !watch.signal?.aborted; tries++) {
      const { seq } = this.#story;

      try {
        if (await this.#read("stop", watch)) return;
      } catch (error) {
        if (watch.signal?.aborted) return;

        const passing = error instanceof ProvisoError && /^SERVER_(UNREACHABLE|BUSY)$/.test(error.code);
        if (!passing || tries >= mostTries) throw error;
      }

      if (this.#story.seq > seq) tries = 0;
      await sleep(pauseMs);
    }
  }

  /** Whether the stream was read to its end. */
  async #read(until: "now" | "stop", watch: Driving): Promise<boolean> {
    const messages: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (message) => messages.push(message) });
    const decoder = new TextDecoder();
    const sending = {
      query: { until },
      headers: { "last-event-id": `${this.#story.seq}` },
      signal: watch.signal,
    };

    for await (const bytes of this.#client.stream(`${this.#path}/events`, sending)) {
      parser.feed(decoder.decode(bytes, { stream: true }));

      for (const { event, data } of messages.splice(0)) {
        if (event === "end") return true;
        await this.#tell(data, watch);
      }
    }

    return false;
  }

  async #tell(event: string, { onProgress, signal }: Driving): Promise<void> {
    const told = this.#story.take(event);
    if (!onProgress) return;

    for (const news of told) {
      if (news.type !== "printed") {
        await onProgress(news);
        continue;
      }

      for await (const bytes of this.#client.stream(`${this.#path}/log/${news.attempt}`, { signal })) {
        await onProgress({ type: "output", step: news.step, item: news.item, bytes });
      }
    }
  }
}
