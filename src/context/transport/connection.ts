import type { Json } from "../../core/json.ts";
import type { Provider } from "../provider.ts";
import type { Arrival, ProviderExit, TransportChannel } from "./channel.ts";
import type { HttpAddress } from "./http.ts";
import { openInProcessChannel } from "./in-process.ts";
import type { StdioAddress } from "./stdio.ts";

export type ProviderAddress =
  StdioAddress | HttpAddress | { readonly kind: "in_process"; readonly provider: Provider };

export type Received = Arrival | { readonly kind: "timeout" } | { readonly kind: "aborted" };

/**
 * Sends and receives messages over any transport, with no knowledge of the protocol's rules. It keeps this
 * process alive only while someone is waiting in `receive`.
 */
export interface ProviderConnection {
  send(envelope: Json): void;
  sendLine(line: string): void;
  /** Waits for the next arrival. Only one caller may wait at a time. */
  receive(timeoutMs: number, signal?: AbortSignal): Promise<Received>;
  /** Returns something that has already arrived, without waiting. */
  take(): Arrival | undefined;
  /** Resolves when the provider's process exits. Only stdio connections have it. */
  readonly exit?: Promise<ProviderExit>;
  /** Sends `shutdown`, and kills any process that is left after `graceMs`. With 0, nothing is sent. */
  close(graceMs?: number): Promise<void>;
}

const longestTimerMs = 2 ** 31 - 1;

/**
 * Opens a connection, and never rejects. If the provider is unreachable, the first `receive` returns
 * `closed`.
 */
export async function connect(address: ProviderAddress): Promise<ProviderConnection> {
  let wake = (): void => {};
  let closing: Promise<void> | undefined;
  const channel = await openChannel(address, () => wake());

  const take = (): Arrival | undefined =>
    closing ? { kind: "closed", reason: "was shut down" } : channel.take();

  function receive(timeoutMs: number, signal?: AbortSignal): Promise<Received> {
    return new Promise((resolve) => {
      const timer = setTimeout(settle, Math.min(Math.max(timeoutMs, 0), longestTimerMs), { kind: "timeout" });

      function settle(received: Received): void {
        clearTimeout(timer);
        signal?.removeEventListener("abort", poll);
        wake = () => {};
        resolve(received);
      }

      function poll(): void {
        const received = signal?.aborted ? ({ kind: "aborted" } as const) : take();
        if (received) settle(received);
      }

      wake = poll;
      signal?.addEventListener("abort", poll);
      poll();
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

async function openChannel(address: ProviderAddress, wake: () => void): Promise<TransportChannel> {
  switch (address.kind) {
    case "stdio":
      return (await import("./stdio.ts")).openStdioChannel(address, wake);
    case "http":
      return (await import("./http.ts")).openHttpChannel(address, wake);
    case "in_process":
      return openInProcessChannel(address.provider, wake);
  }
}
