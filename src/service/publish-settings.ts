import { messageOf } from "../core/error.ts";
import type { JsonObject } from "../core/json.ts";
import { readSettingsInForce } from "../project/budget/judge-settings.ts";
import type { ModelSettings } from "../project/workflow/load.ts";
import { readStoredSettings, storeSettings } from "../store/service/settings.ts";
import type { Shared } from "../store/shared.ts";
import { repeatEvery } from "./background.ts";
import type { Service } from "./service.ts";
import { connectionsIn, differences, type Published, publishedSettings } from "./shared-settings.ts";

const lookMs = 2000;
const repeatMs = 60_000;

/** Tells the workers this server's settings, and says in the log what keeps them from doing its work. */
export async function keepSettingsPublished(service: Service, shared: Shared): Promise<void> {
  const saidAt = new Map<string, number>();
  let published: string | undefined;

  function complain(facts: JsonObject, message: string): void {
    if (performance.now() - (saidAt.get(message) ?? -repeatMs) < repeatMs) return;

    saidAt.set(message, performance.now());
    service.log.error(facts, message);
  }

  /** At the start, and when the project's agents or budgets have changed. */
  async function publish(): Promise<Published> {
    const models = await readSettingsInForce(service.ws).catch((error: unknown) => {
      complain({ error: messageOf(error) }, "the project's agents cannot be read");
      return null;
    });
    const ours = settingsOf(service, models);
    const document = JSON.stringify(ours);
    if (document === published) return ours;

    const before = await service.tables.write(async (writer) => {
      const found = await readStoredSettings(writer);
      await storeSettings(writer, document);
      return found;
    });
    published = document;

    const changed = before === undefined ? [] : differences(ours, JSON.parse(before) as Published);
    if (changed.length > 0) service.log.info({ changed }, "workers now go by this server's settings");

    return ours;
  }

  await publish();

  repeatEvery(service, lookMs, "workers", async () => {
    const differing = differences(await publish(), await publishedSettings(service.tables));
    if (differing.length > 0)
      complain({ differing }, "workers go by another server's settings: start all servers alike");

    if (await shared.runners.isQueueUnattended(lookMs))
      complain({}, "work is waiting and no worker is running: start `proviso worker`");
  });
}

function settingsOf({ settings }: Service, models: ModelSettings | null): Published {
  return {
    ...settings,
    allowedOrigins: [...new Set(settings.allowedOrigins)].sort(),
    connections: connectionsIn(process.env),
    agents: models?.agents ?? null,
    budgets: models?.budgets ?? null,
  };
}
