import { storedSettings } from "../store/service/settings.ts";
import { workOnRuns } from "./runs/work.ts";
import type { Chore, Service, Settings } from "./service.ts";
import { differingConnections, type Published } from "./shared-settings.ts";
import { tasks } from "./tasks.ts";
import { workOn } from "./work-on.ts";

const lookMs = 500;

/** Until a server has started. */
export const noSettings: Settings = { url: "", allowedOrigins: [], notifyUrl: undefined };

/** Keeps a worker's settings the same as the servers'. */
export function settingsChore(adopt: (settings: Settings) => void): Chore {
  let known: string | undefined;

  async function turn({ tables, log }: Service): Promise<number> {
    const document = await storedSettings(tables);
    if (document === undefined || document === known) return lookMs;

    const settings = JSON.parse(document) as Published;
    const differing = differingConnections(settings, process.env);
    known = document;
    adopt(settings);

    log.info(
      { url: settings.url, allowed_origins: [...settings.allowedOrigins] },
      "going by the servers' settings",
    );
    if (differing.length > 0)
      log.error(
        { differing },
        "these connections are not set as on the servers, so their dispatches are left to others",
      );

    return lookMs;
  }

  return { name: "settings", recover: async (service) => void (await turn(service)), turn };
}

/** All that a worker takes on. It goes on until the service stops. */
export function startWorking(service: Service, concurrency: number): void {
  service.track(workOn(service, tasks, { concurrency }));
  service.track(workOnRuns(service, "worker"));
}
