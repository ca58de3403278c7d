import { allDuties } from "../../store/service/runs.ts";
import type { Chore } from "../service.ts";
import { driverOf } from "./driver.ts";
import { workOnRuns } from "./work.ts";

const hourMs = 3_600_000;

/** Takes up the runs that an earlier server had in hand, or on a shared store its runner's jobs. Then it rests. */
export const runsChore: Chore = {
  name: "runs",

  async recover(service) {
    if (service.shared) return service.track(workOnRuns(service, "server"));

    for (const duty of await allDuties(service.tables)) await driverOf(service).takeUp(duty);
  },

  turn: async () => hourMs,
};
