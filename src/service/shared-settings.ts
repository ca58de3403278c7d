// The settings that servers publish, as workers read and compare them.

import type { Environment } from "../core/actor.ts";
import { computeJsonDigest } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import type { ModelSettings } from "../project/workflow/load.ts";
import { readStoredSettings } from "../store/service/settings.ts";
import type { TableReader } from "../store/service/tables.ts";
import { repeatEvery } from "./background.ts";
import type { DispatchMessage } from "./outbox/enqueue.ts";
import { connectionVariable } from "./outbox/permit.ts";
import type { ServerSettings, Service } from "./service.ts";

/** The settings that workers use. The server that published last wins. */
export interface PublishedSettings extends ServerSettings {
  /**
   * Each connection's origin and tenant, by the name of the variable that holds its secret. The secret is never
   * published.
   */
  readonly connections: Readonly<Record<string, string>>;
  /** `agents` and `budgets` are `null` if the server cannot read its project's. */
  readonly agents: ModelSettings["agents"] | null;
  readonly budgets: ModelSettings["budgets"] | null;
}

export async function readPublishedSettings(reader: TableReader): Promise<PublishedSettings> {
  const document = await readStoredSettings(reader);
  if (document !== undefined) return JSON.parse(document) as PublishedSettings;

  throw new ProvisoError(
    "STORE_UNAVAILABLE",
    "No server has started on this database yet, so its settings are unknown. Start `proviso serve`.",
  );
}

/** Keeps a worker's settings the same as the servers'. */
export async function followSettings(service: Service): Promise<void> {
  const { tables, log } = service;
  let known: string | undefined;

  async function refresh(): Promise<void> {
    const document = await readStoredSettings(tables);
    if (document === undefined || document === known) return;

    const settings = JSON.parse(document) as PublishedSettings;
    const differing = findDifferingConnections(settings, process.env);
    known = document;
    service.settings = settings;

    log.info(
      { url: settings.url, allowed_origins: [...settings.allowedOrigins] },
      "going by the servers' settings",
    );
    if (differing.length > 0)
      log.error(
        { differing },
        "these connections are not set as on the servers, so their dispatches are left to others",
      );
  }

  await refresh();
  repeatEvery(service, 500, "settings", refresh);
}

export function listConnections(env: Environment): PublishedSettings["connections"] {
  const held = Object.keys(env).filter(
    (name) => name.startsWith("PROVISO_CONNECTION_") && env[name]?.trim() && env[`${name}_ORIGIN`]?.trim(),
  );
  const describeAudience = (name: string): string =>
    [env[`${name}_ORIGIN`], env[`${name}_TENANT`]].flatMap((part) => part?.trim() ?? []).join(" for ");

  return Object.fromEntries(held.sort().map((name) => [name, describeAudience(name)]));
}

/** The variables of the connections that differ between this environment and the servers'. */
export function findDifferingConnections({ connections }: PublishedSettings, env: Environment): string[] {
  const own = listConnections(env);

  return Object.keys({ ...connections, ...own }).filter((name) => own[name] !== connections[name]);
}

/** A worker that was started without a secret must not fail a dispatch that another can deliver. */
export function demandConnection(
  message: DispatchMessage,
  settings: PublishedSettings,
  env: Environment,
): void {
  if (message.kind !== "operator") return;

  const { spec } = message.operator;
  const name = spec.kind === "notify" ? spec.channel.connection : spec.auth?.connection;
  if (name === undefined || !findDifferingConnections(settings, env).includes(connectionVariable(name)))
    return;

  throw new ProvisoError(
    "ADDRESS_NOT_ALLOWED",
    `This worker does not hold the connection ${name} as the servers do. Start it with their ` +
      `${connectionVariable(name)}, and the same _ORIGIN and _TENANT.`,
  );
}

/** The names of the settings that differ. `url` is left out, since servers may have different addresses. */
export function findDifferences(ours: PublishedSettings, theirs: PublishedSettings): string[] {
  const names = ["allowedOrigins", "notifyUrl", "connections", "agents", "budgets"] as const;

  return names.filter(
    (name) => computeJsonDigest([ours[name] ?? null]) !== computeJsonDigest([theirs[name] ?? null]),
  );
}
