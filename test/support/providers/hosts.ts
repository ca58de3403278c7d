import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import type { ContextHost, Retrieve } from "../../../src/context/host.ts";
import { openHost } from "../../../src/context/open-host.ts";
import type { ConsentGranted } from "../../../src/journal/provider-consent.ts";
import { processTable } from "../../../src/process/table.ts";
import type { ProviderDocument } from "../../../src/workflow/schema.ts";

export const providerScript = fileURLToPath(new URL("provider.mjs", import.meta.url));

export const path = `${dirname(process.execPath)}:/usr/bin:/bin`;

export interface ProviderState {
  docs?: Record<string, string>;
  modes?: string[];
  name?: string;
  scopes?: string[];
}

export function folder(): string {
  const dir = mkdtempSync(join(tmpdir(), "proviso-host-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));

  return dir;
}

const linesOf = (file: string) => (existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : []);

/** A real provider process, with what it was sent and which of its processes live. */
export function processProvider(state: ProviderState = {}, more: ProviderDocument = {}) {
  const dir = folder();
  const [file, log, pids] = [join(dir, "state"), join(dir, "log"), join(dir, "pids")];
  const set = (next: ProviderState) => writeFileSync(file, JSON.stringify(next));
  const received = () => linesOf(log).map((line) => JSON.parse(line));
  const started = () => linesOf(pids).map(Number);
  set(state);

  return {
    document: {
      command: [process.execPath, providerScript, "--state", file, "--log", log, "--pids", pids],
      ...more,
    },
    set,
    received,
    types: () => received().map(({ type }) => type),
    started,
    living: () =>
      processTable
        .list()
        .filter(({ pid }) => started().includes(pid))
        .map(({ pid }) => pid),
  };
}

export async function loopbackServer(
  handle: (body: string, response: ServerResponse, request: IncomingMessage) => void,
): Promise<string> {
  const server = createServer(async (request, response) => handle(await text(request), response, request));
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());

  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

export function hostOf(
  providers: Record<string, { document: ProviderDocument }>,
  env: Record<string, string> = {},
) {
  const dir = folder();
  const receipts: ConsentGranted[] = [];
  const host = openHost({
    dir,
    home: join(dir, ".proviso"),
    env: { PATH: path, HOME: dir, ...env },
    providers: Object.fromEntries(Object.entries(providers).map(([id, { document }]) => [id, document])),
    consents: async () => receipts,
  });
  const request: Retrieve = { from: Object.keys(providers), goal: "refunds", maxTokens: 1000, maxFrames: 10 };
  onTestFinished(() => host.close());

  return { host, request, receipts, dir };
}

export async function receiptsFor(host: ContextHost, id: string): Promise<ConsentGranted[]> {
  const description = await host.describe(id);
  if ("fault" in description) throw new Error(description.fault);

  return description.scopes.map((scope) => ({
    type: "consent_granted",
    provider_id: id,
    target: description.target,
    scope,
    provider_name: description.name,
    provider_version: description.version,
    grantor: { kind: "human", id: "tester" },
    granted_at: "2026-01-01T00:00:00Z",
  }));
}

export function namesOf(
  frames: readonly { provider_id: string; frame_id: string; lapsed?: true }[],
): string[] {
  return frames.map(
    ({ provider_id, frame_id, lapsed }) => `${provider_id}/${frame_id}${lapsed ? " lapsed" : ""}`,
  );
}
