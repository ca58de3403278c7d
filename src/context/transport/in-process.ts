import { messageOf } from "../../core/error.ts";
import { parseJson } from "../../core/json.ts";
import { within } from "../../core/within.ts";
import type { Provider } from "../provider.ts";
import type { Arrival, Channel } from "./channel.ts";

const closeLimitMs = 2000;

export function inProcessChannel(provider: Provider, wake: () => void): Channel {
  const arrivals: Arrival[] = [];

  async function ask(line: string): Promise<void> {
    try {
      const envelope = await provider.answer(parseJson(line) ?? line);
      if (envelope !== undefined) arrivals.push({ kind: "message", envelope });
    } catch (error) {
      arrivals.push({ kind: "closed", reason: "failed", words: messageOf(error) });
    }

    wake();
  }

  return {
    send: (line) => void ask(line),
    take: () => arrivals.shift(),

    async end() {
      await within(
        closeLimitMs,
        provider.close().catch(() => {}),
      );
    },
  };
}
