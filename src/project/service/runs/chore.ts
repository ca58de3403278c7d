import { allDuties } from "../../../store/service/runs.ts";
import type { Chore } from "../service.ts";
import { driverOf } from "./driver.ts";

const hourMs = 3_600_000;

/** Takes up the runs that an earlier server had in hand. After that, requests bring all the work. */
export const runsChore: Chore = {
  name: "runs",

  async recover(service) {
    for (const duty of await allDuties(service.tables)) await driverOf(service).takeUp(duty);
  },

  turn: async () => hourMs,
};
