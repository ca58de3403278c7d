// On a shared store, a server publishes its settings in the database for workers to use.

import { errorMessage } from "../core/error.ts";
import type { JsonObject } from "../core/json.ts";
import { readSettingsInForce } from "../project/budget/judge-settings.ts";
import type { ModelSettings } from "../project/workflow/load.ts";
import { readStoredSettings, storeSettings } from "../store/service/settings.ts";
import type { Shared } from "../store/shared.ts";
import { repeatEvery } from "./background.ts";
import type { Service } from "./service.ts";
import {
  findDifferences,
  listConnections,
  type PublishedSettings,
  readPublishedSettings,
} from "./shared-settings.ts";

const pollMs = 2000;
const repeatMs = 60_000;

/** Keeps this server's settings published, and logs a mismatch between servers or the lack of a worker. */
export async function keepSettingsPublished(service: Service, shared: Shared): Promise<void> {
  const loggedAt = new Map<string, number>();
  let published: string | undefined;

  function logRarely(facts: JsonObject, message: string): void {
    if (performance.now() - (loggedAt.get(message) ?? -repeatMs) < repeatMs) return;

    loggedAt.set(message, performance.now());
    service.log.error(facts, message);
  }

  /** Writes the settings at the start, and again when the project's agents or budgets change. */
  async function publish(): Promise<PublishedSettings> {
    const models = await readSettingsInForce(service.ws).catch((error: unknown) => {
      logRarely({ error: errorMessage(error) }, "the project's agents cannot be read");
      return null;
    });
    const ours = buildSettings(service, models);
    const document = JSON.stringify(ours);
    if (document === published) return ours;

    const before = await service.tables.write(async (writer) => {
      const found = await readStoredSettings(writer);
      await storeSettings(writer, document);
      return found;
    });
    published = document;

    const changed =
      before === undefined ? [] : findDifferences(ours, JSON.parse(before) as PublishedSettings);
    if (changed.length > 0) service.log.info({ changed }, "workers now go by this server's settings");

    return ours;
  }

  await publish();

  repeatEvery(service, pollMs, "workers", async () => {
    const differing = findDifferences(await publish(), await readPublishedSettings(service.tables));
    if (differing.length > 0)
      logRarely({ differing }, "workers go by another server's settings: start all servers alike");

    if (await shared.runners.isQueueUnattended(pollMs))
      logRarely({}, "work is waiting and no worker is running: start `proviso worker`");
  });
}

function buildSettings({ settings }: Service, models: ModelSettings | null): PublishedSettings {
  return {
    ...settings,
    allowedOrigins: [...new Set(settings.allowedOrigins)].sort(),
    connections: listConnections(process.env),
    agents: models?.agents ?? null,
    budgets: models?.budgets ?? null,
  };
}
