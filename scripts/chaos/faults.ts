import { setTimeout as sleep } from "node:timers/promises";
import { killBeforeEffect, killDuringEffect, pauseBeforeEffect } from "./aimed.ts";
import type { Member } from "./member.ts";
import type { Stage } from "./stage.ts";
import { until } from "./wait.ts";

/** Deals a fault and heals it. `false` if it found nothing to hit. `turn` labels its throws of the dice. */
export type Fault = (stage: Stage, turn: string) => Promise<boolean | undefined>;

const ofProcesses: Record<string, Fault> = {
  "worker killed": ({ cluster, dice }, turn) => kill(dice.pick(turn, cluster.workers)),
  "server killed": ({ cluster, dice }, turn) => kill(dice.pick(turn, cluster.servers)),
  "worker killed between intent and effect": killBeforeEffect,
  "worker killed during an effect": killDuringEffect,
  "worker paused between intent and effect": pauseBeforeEffect,

  async "worker paused past its lease"({ cluster, dice, scale }, turn) {
    const goOn = dice.pick(turn, cluster.workers).pause();
    await sleep(scale.leaseSeconds * (1100 + 500 * dice.share(`${turn} length`)));
    goOn();
  },
};

const ofServices: Record<string, Fault> = {
  "PostgreSQL restarted": ({ cluster }) => restart(cluster.postgres, "fast"),
  "PostgreSQL crashed": ({ cluster }) => restart(cluster.postgres, "crash"),

  async "all connections cut"({ cluster }) {
    for (const { relay } of [...cluster.servers, ...cluster.workers]) relay.cut();
  },

  async "answers to commits lost"({ cluster }) {
    for (const { relay } of cluster.servers) relay.loseAnswerTo("COMMIT");
    for (const { relay } of cluster.workers) relay.loseAnswerTo("settlement");
  },

  async "process cut off past its lease"({ cluster, dice, scale }, turn) {
    const { relay } = dice.pick(turn, [...cluster.servers, ...cluster.workers]);
    relay.setDown(true);
    await sleep(scale.leaseSeconds * 1200);
    relay.setDown(false);
  },

  async "blob store taken away"({ cluster, dice, scale }, turn) {
    cluster.bucket.setDown(true);
    await sleep(scale.leaseSeconds * (500 + 1000 * dice.share(turn)));
    cluster.bucket.setDown(false);
  },
};

/** The two lanes are dealt side by side, so a fault of one often meets a fault of the other. */
const lanes = [ofProcesses, ofServices];

export const faultKinds: readonly string[] = lanes.flatMap(Object.keys);

/** Deals each lane's kinds in rounds, until the calm or the scale's limit. When it resolves, all is healed. */
export async function dealFaults(stage: Stage, kinds: readonly string[]): Promise<void> {
  await Promise.all(
    lanes.map((lane) =>
      dealLane(
        stage,
        Object.entries(lane).filter(([kind]) => kinds.includes(kind)),
      ),
    ),
  );
}

async function dealLane(stage: Stage, deck: readonly [string, Fault][]): Promise<void> {
  const { dice, scale, calm, faults } = stage;
  const isWanted = ([kind]: [string, Fault]): boolean => (faults[kind] ?? 0) < scale.mostOfAKind;

  for (let round = 0; deck.some(isWanted); round++) {
    for (const [kind, fault] of dice.shuffle(`round ${round} of ${deck[0]?.[0]}`, deck).filter(isWanted)) {
      const turn = `${kind} ${round}`;
      await lull(stage, 2 * scale.lullSeconds * dice.share(`${turn} lull`));
      if (calm.aborted) return;

      stage.note(kind);
      if ((await fault(stage, turn)) !== false) faults[kind] = (faults[kind] ?? 0) + 1;
    }
  }
}

/** Lasts until some run has moved on, so that on a slow machine too each fault meets a system at work. */
async function lull({ cluster, ledger, calm }: Stage, seconds: number): Promise<void> {
  const [seen, end] = [ledger.size(), Date.now() + seconds * 1000];

  await until(() => Date.now() >= end && cluster.isUp() && ledger.size() > seen, calm);
}

async function kill(member: Member): Promise<undefined> {
  member.kill();
}

async function restart(postgres: Stage["cluster"]["postgres"], how: "fast" | "crash"): Promise<undefined> {
  await postgres.stop(how);
  await postgres.start();
}
