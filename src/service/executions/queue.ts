import { messageOf } from "../../core/error.ts";
import { dropPartialUploads } from "../../store/service/evidence.ts";
import {
  claimExecution,
  dueExecutions,
  runningExecutions,
  settleExecution,
  type Waiting,
  waitingTenants,
} from "../../store/service/queue.ts";
import { homeOf } from "../evidence/holdings.ts";
import type { Chore, Service } from "../service.ts";
import { attempt } from "./attempt.ts";
import { afterInterruption, isSuspect, trustedInterruptions } from "./retries.ts";
import { queueChore } from "./work.ts";

const atOnce = 10;
const perTenant = 6;

/** Whatever queues an execution wakes the chore, so this only bounds the cost of a missed wake. */
const idleMs = 1000;

interface Floor {
  readonly running: Set<Waiting>;
  /** By tenant, the number of its latest start. */
  readonly served: Map<string, number>;
  starts: number;
}

const floors = new WeakMap<Service, Floor>();

export const executionQueue: Chore = {
  name: queueChore,

  async recover(service) {
    await dropPartialUploads(homeOf(service));

    await service.tables.write(async (writer) => {
      for (const row of await runningExecutions(writer))
        await settleExecution(writer, row, afterInterruption(row, Date.now()));
    });
  },

  async turn(service) {
    const floor = floors.get(service) ?? { running: new Set(), served: new Map(), starts: 0 };
    floors.set(service, floor);
    if (floor.running.size >= atOnce) return idleMs;

    const now = Date.now();
    const tenants = await waitingTenants(service.tables);
    const lines = new Map<string, Waiting[]>();
    const mostInterruptions = hasSuspect(floor) ? trustedInterruptions : Number.MAX_SAFE_INTEGER;

    for (const { tenant } of tenants.filter(({ due_at }) => due_at <= now)) {
      const limit = perTenant - heldBy(floor, tenant);
      if (limit > 0)
        lines.set(tenant, await dueExecutions(service.tables, tenant, { now, mostInterruptions, limit }));
    }

    await start(service, floor, chosenFrom(lines, floor));
    return tenants.reduce((ms, { due_at }) => (due_at > now ? Math.min(ms, due_at - now) : ms), idleMs);
  },
};

/** Each free place goes to the tenant that holds the fewest, and of those to the one served longest ago. */
function chosenFrom(lines: ReadonlyMap<string, Waiting[]>, floor: Floor): Waiting[] {
  const chosen: Waiting[] = [];
  const servedAt = (tenant: string): number => floor.served.get(tenant) ?? 0;

  while (floor.running.size < atOnce) {
    const [first] = [...lines]
      .filter(([, line]) => line.length > 0)
      .sort(([a], [b]) => heldBy(floor, a) - heldBy(floor, b) || servedAt(a) - servedAt(b));
    const next = first?.[1].shift();
    if (!next) break;
    if (isSuspect(next) && hasSuspect(floor)) continue;

    floor.running.add(next);
    floor.served.set(next.tenant, ++floor.starts);
    chosen.push(next);
  }

  return chosen;
}

/** An execution is durably `running` before it starts, so that a crash is counted against it. */
async function start(service: Service, floor: Floor, chosen: readonly Waiting[]): Promise<void> {
  const claims = chosen.map(async (waiting) => {
    const leave = (): boolean => floor.running.delete(waiting);
    const isClaimed = await service.tables
      .write((writer) => claimExecution(writer, waiting))
      .catch((error: unknown) =>
        service.log.error({ error: messageOf(error) }, "an execution could not start"),
      );
    if (!isClaimed) return void leave();

    service.track(
      attempt(service, waiting).finally(() => {
        leave();
        service.wake(queueChore);
      }),
    );
  });

  await Promise.all(claims);
}

function heldBy({ running }: Floor, tenant: string): number {
  return [...running].filter((each) => each.tenant === tenant).length;
}

function hasSuspect({ running }: Floor): boolean {
  return [...running].some(isSuspect);
}
