import { messageOf } from "../core/error.ts";
import type { JsonObject } from "../core/json.ts";
import { readSettingsInForce } from "../project/budget/judge-settings.ts";
import type { ModelSettings } from "../project/workflow/load.ts";
import { storedSettings, storeSettings } from "../store/service/settings.ts";
import type { Chore, Service } from "./service.ts";
import { connectionsIn, differences, type Published, publishedSettings } from "./shared-settings.ts";

const lookMs = 2000;
const repeatMs = 60_000;

/** Tells the workers this server's settings, and says in the log what keeps them from doing its work. */
export function workersChore(): Chore {
  const saidAt = new Map<string, number>();
  let published: string | undefined;

  function complain({ log }: Service, facts: JsonObject, message: string): void {
    if (performance.now() - (saidAt.get(message) ?? -repeatMs) < repeatMs) return;

    saidAt.set(message, performance.now());
    log.error(facts, message);
  }

  /** At the start, and when the project's agents or budgets have changed. */
  async function publish(service: Service): Promise<Published> {
    const models = await readSettingsInForce(service.ws).catch((error: unknown) => {
      complain(service, { error: messageOf(error) }, "the project's agents cannot be read");
      return null;
    });
    const ours = settingsOf(service, models);
    const document = JSON.stringify(ours);
    if (document === published) return ours;

    const before = await service.tables.write(async (writer) => {
      const found = await storedSettings(writer);
      await storeSettings(writer, document);
      return found;
    });
    published = document;

    const changed = before === undefined ? [] : differences(ours, JSON.parse(before) as Published);
    if (changed.length > 0) service.log.info({ changed }, "workers now go by this server's settings");

    return ours;
  }

  return {
    name: "workers",
    recover: async (service) => void (await publish(service)),

    async turn(service) {
      const differing = differences(await publish(service), await publishedSettings(service.tables));
      if (differing.length > 0)
        complain(service, { differing }, "workers go by another server's settings: start all servers alike");

      const { isUnattended } = await import("../store/postgres/queue-holders.ts");
      if (await isUnattended(service.tables, lookMs))
        complain(service, {}, "work is waiting and no worker is running: start `proviso worker`");

      return lookMs;
    },
  };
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
