import { errorMessage } from "../../core/error.ts";
import { parseJson } from "../../core/json.ts";
import { waitAtMost } from "../../core/wait-at-most.ts";
import type { Provider } from "../provider.ts";
import type { Arrival, TransportChannel } from "./channel.ts";

const closeLimitMs = 2000;

/** The transport to a provider that runs in this process, such as the built-in one for files. */
export function openInProcessChannel(provider: Provider, wake: () => void): TransportChannel {
  const arrivals: Arrival[] = [];

  async function ask(line: string): Promise<void> {
    try {
      const envelope = await provider.answer(parseJson(line) ?? line);
      if (envelope !== undefined) arrivals.push({ kind: "message", envelope });
    } catch (error) {
      arrivals.push({ kind: "closed", reason: "failed", words: errorMessage(error) });
    }

    wake();
  }

  return {
    send: (line) => void ask(line),
    take: () => arrivals.shift(),

    async end() {
      await waitAtMost(
        closeLimitMs,
        provider.close().catch(() => {}),
      );
    },
  };
}
