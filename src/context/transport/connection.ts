import type { Json } from "../../core/json.ts";
import type { Provider } from "../provider.ts";
import type { Arrival, Channel, Exit } from "./channel.ts";
import type { HttpAddress } from "./http.ts";
import { inProcessChannel } from "./in-process.ts";
import type { StdioAddress } from "./stdio.ts";

export type Address =
  StdioAddress | HttpAddress | { readonly kind: "in_process"; readonly provider: Provider };

export type Received = Arrival | { readonly kind: "timeout" } | { readonly kind: "aborted" };

/** Carries lines, and knows no rule of the protocol. While nobody waits on it, it keeps no process alive. */
export interface Connection {
  send(envelope: Json): void;
  sendLine(line: string): void;
  /** The next thing to arrive. One caller at a time. */
  receive(timeoutMs: number, signal?: AbortSignal): Promise<Received>;
  /** What has arrived already. */
  take(): Arrival | undefined;
  /** Only over stdio. */
  readonly exit?: Promise<Exit>;
  /** Sends `shutdown`, and after `graceMs` ends every process that is left. With 0 it sends nothing. */
  close(graceMs?: number): Promise<void>;
}

const longestTimerMs = 2 ** 31 - 1;

/** Never rejects: a provider that cannot be reached is `closed` at the first `receive`. */
export async function connect(address: Address): Promise<Connection> {
  let wake = (): void => {};
  let closing: Promise<void> | undefined;
  const channel = await channelTo(address, () => wake());

  const take = (): Arrival | undefined =>
    closing ? { kind: "closed", reason: "was shut down" } : channel.take();

  function receive(timeoutMs: number, signal?: AbortSignal): Promise<Received> {
    return new Promise((resolve) => {
      const timer = setTimeout(settle, Math.min(Math.max(timeoutMs, 0), longestTimerMs), { kind: "timeout" });

      function settle(received: Received): void {
        clearTimeout(timer);
        signal?.removeEventListener("abort", look);
        wake = () => {};
        resolve(received);
      }

      function look(): void {
        const received = signal?.aborted ? ({ kind: "aborted" } as const) : take();
        if (received) settle(received);
      }

      wake = look;
      signal?.addEventListener("abort", look);
      look();
    });
  }

  return {
    send: (envelope) => channel.send(JSON.stringify(envelope)),
    sendLine: (line) => channel.send(line),
    receive,
    take,
    exit: channel.exit,
    close(graceMs = 2000) {
      closing ??= channel.end(graceMs);
      wake();

      return closing;
    },
  };
}

async function channelTo(address: Address, wake: () => void): Promise<Channel> {
  switch (address.kind) {
    case "stdio":
      return (await import("./stdio.ts")).stdioChannel(address, wake);
    case "http":
      return (await import("./http.ts")).httpChannel(address, wake);
    case "in_process":
      return inProcessChannel(address.provider, wake);
  }
}
