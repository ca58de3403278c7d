import type { Environment } from "../core/actor.ts";
import { digestOfJson } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import type { ModelSettings } from "../project/workflow/load.ts";
import { readStoredSettings } from "../store/service/settings.ts";
import type { TableReader } from "../store/service/tables.ts";
import { repeatEvery } from "./background.ts";
import type { Message } from "./outbox/enqueue.ts";
import { variableOf } from "./outbox/permit.ts";
import type { Service, Settings } from "./service.ts";

/** What workers go by. The server that started last has put it in the database. */
export interface Published extends Settings {
  /** By the variable that holds its secret, whom a connection is for. The secret stays in the environment. */
  readonly connections: Readonly<Record<string, string>>;
  /** These two are `null` if the server cannot read its project's. */
  readonly agents: ModelSettings["agents"] | null;
  readonly budgets: ModelSettings["budgets"] | null;
}

export async function publishedSettings(reader: TableReader): Promise<Published> {
  const document = await readStoredSettings(reader);
  if (document !== undefined) return JSON.parse(document) as Published;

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

    const settings = JSON.parse(document) as Published;
    const differing = differingConnections(settings, process.env);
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

export function connectionsIn(env: Environment): Published["connections"] {
  const held = Object.keys(env).filter(
    (name) => name.startsWith("PROVISO_CONNECTION_") && env[name]?.trim() && env[`${name}_ORIGIN`]?.trim(),
  );
  const audienceOf = (name: string): string =>
    [env[`${name}_ORIGIN`], env[`${name}_TENANT`]].flatMap((part) => part?.trim() ?? []).join(" for ");

  return Object.fromEntries(held.sort().map((name) => [name, audienceOf(name)]));
}

/** The variables of the connections that this environment does not hold as the servers do. */
export function differingConnections({ connections }: Published, env: Environment): string[] {
  const own = connectionsIn(env);

  return Object.keys({ ...connections, ...own }).filter((name) => own[name] !== connections[name]);
}

/** A worker that was started without a secret must not fail a dispatch that another can deliver. */
export function demandConnection(message: Message, settings: Published, env: Environment): void {
  if (message.kind !== "operator") return;

  const { spec } = message.operator;
  const name = spec.kind === "notify" ? spec.channel.connection : spec.auth?.connection;
  if (name === undefined || !differingConnections(settings, env).includes(variableOf(name))) return;

  throw new ProvisoError(
    "ADDRESS_NOT_ALLOWED",
    `This worker does not hold the connection ${name} as the servers do. Start it with their ` +
      `${variableOf(name)}, and the same _ORIGIN and _TENANT.`,
  );
}

/** Servers may well be reached at different addresses. */
export function differences(ours: Published, theirs: Published): string[] {
  const names = ["allowedOrigins", "notifyUrl", "connections", "agents", "budgets"] as const;

  return names.filter((name) => digestOfJson([ours[name] ?? null]) !== digestOfJson([theirs[name] ?? null]));
}
