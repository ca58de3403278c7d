import { computeDigest } from "../../../src/core/digest.ts";
import { bodyOf, type Served, served } from "../served.ts";
import type { Answer } from "../site.ts";
import { figures } from "../stated.ts";
import { cut, KiB, MiB, type Trial, times, unlessCut } from "../trial.ts";
import { asserting, card, coding, plain } from "./cards.ts";
import { workflow } from "./workflows.ts";

const execute = "/v1/verification/execute";

const refTo = (name: string): object => ({ kind: "Verifier", name, version: "1.0.0" });

/** The first refusal of `count` requests, one after another, or else the last answer. */
async function repeated(count: number, ask: () => Promise<Answer>): Promise<Answer> {
  let answer = await ask();
  for (let sent = 1; sent < count && answer.accepted; sent++) answer = await ask();

  return answer;
}

async function grouped(server: Served, count: number, value: string): Promise<Answer> {
  const verifier_card_uid = await server.register(
    card({ ...plain, context_capture: "hash" }, "Verifier", "turn"),
  );
  const whole = { ...plain, inputs: { a: "verifiers.turn.requirements.holds.outcome" } };
  await server.register(card(whole, "Verifier", "whole"));

  const verified_by = [
    { verifier: refTo("turn") },
    { verifier: refTo("whole"), runs_on: { kind: "group_end", after: "1h" } },
  ];
  const card_uid = await server.register(card({ verified_by }, "Service"));
  const body = { verifier_card_uid, card_uid, group_id: "a", inputs: { a: { kind: "json", value } } };

  return repeated(count, () => server.post(execute, body));
}

async function sampled(server: Served, count: number, rows: number, aheadMs = 0): Promise<Answer> {
  const check = {
    kind: "drift",
    on: "inputs.a",
    method: "Custom",
    signal: { kind: "Metric", name: "ms" },
    condition: { kind: "Statistical" },
    profile: { kind: "Custom", metric_name: "ms", baseline_value: 1, alert_threshold: 1 },
  };
  const requirements = [{ id: "holds", statement: "It holds.", check }];
  await server.register(card({ inputs: { a: { type: "samples", features: ["ms"] } }, requirements }));

  const runs_on = { kind: "schedule", cron: "0 0 29 2 *" };
  const card_uid = await server.register(
    card({ verified_by: [{ verifier: refTo("limits"), runs_on }] }, "Service"),
  );
  const recorded_at = new Date(Date.now() + aheadMs).toISOString();
  const body = { card_uid, recorded_at, inputs: { a: times(rows, () => ({ ms: 12_345_678 })) } };

  return repeated(count, () => server.post("/v1/verification/samples", body));
}

/** Runs a step until the run stops, and gives the run's path. */
async function ran(server: Served, step: object): Promise<string> {
  const { text } = await server.site.write({ "proviso.yaml": workflow(step) }).proviso("run");

  return `/v1/runs/${/"run": ?"([^"]+)"/.exec(text)?.[1]}`;
}

async function subject(server: Served, size: number, route: string): Promise<Answer> {
  const file = "a\n".repeat(size / 2).padEnd(size);
  server.site.write({ file });

  return server.ask(
    "GET",
    `${await ran(server, { gate: { binds: ["file"] } })}/gates/a/${route}=${computeDigest(file)}&key=file`,
  );
}

export const serviceTrials: readonly Trial[] = [
  {
    limit: "A tenant's checks that wait",
    usual: 5,
    refusal: /^503 .*are waiting/s,
    bring: served(async (size, server) => {
      // All have arrived before the first ends.
      const steps = [coding(`function main() { while (Date.now() < ${Date.now() + 4000}); return 1; }`)];
      const body = {
        verifier_card_uid: await server.register(
          card({ ...plain, steps, requirements: [asserting("steps.code.output")] }),
        ),
        card_uid: await server.register(card({}, "Model")),
        inputs: { a: { kind: "json", value: 1 } },
      };
      const count = size + figures["Those of one tenant"].most;
      const answers = await Promise.all(times(count, () => server.post(execute, body)));

      return answers.reduce((kept, answer) => (kept.accepted ? answer : kept));
    }),
  },
  {
    limit: "Executions in a group",
    usual: 20,
    refusal: /^413 .*A group holds/s,
    bring: served((size, server) => grouped(server, size, "a")),
  },
  {
    limit: "Their inputs together",
    usual: 200 * KiB,
    refusal: /^413 .*A group holds/s,
    bring: served((size, server) => grouped(server, 32, "a".repeat(size / 32))),
  },
  {
    limit: "Samples in an open window",
    usual: 500 * KiB,
    refusal: /^413 .*open window/s,
    // A row is 16 bytes.
    bring: served((size, server) => sampled(server, Math.ceil(size / (128 * KiB)), 8 * KiB)),
  },
  {
    limit: "How far a sample's time may lie ahead",
    usual: 1000,
    refusal: /^400 .*ahead/s,
    bring: served((size, server) => sampled(server, 1, 1, size + 1000)),
  },
  {
    limit: "Runs that it has in hand",
    usual: 2,
    refusal: /^503 .*in hand/s,
    bring: served(async (size, server) => {
      // The steps end with the site. A person's start authorizes the plan, and the file `hold` comes after it.
      await ran(server, { run: "while [ -e hold ]; do sleep 0.2; done" });
      server.site.write({ hold: "" });

      return repeated(size, () => server.post("/v1/runs", {}));
    }),
  },
  {
    limit: "`?tail` of a log",
    usual: 16 * KiB,
    refusal: /^400 .*tail/s,
    bring: served(async (size, server) => {
      const run = await ran(server, { run: `printf '%${size}s' a >&2` });
      const { attempts } = bodyOf<{ attempts: { id: string }[] }>(await server.ask("GET", `${run}/log`));

      return server.ask("GET", `${run}/log/${attempts[0]?.id}?tail=${size}`);
    }),
  },
  {
    limit: "A subject whose patch is served",
    usual: 100 * KiB,
    refusal: cut,
    bring: served(async (size, server) =>
      unlessCut(await subject(server, size, "patch?after"), (text) => !text.includes("not shown")),
    ),
  },
  {
    limit: "A subject whose content is served",
    usual: MiB,
    refusal: /^400 .*too large to preview/s,
    bring: served((size, server) => subject(server, size, "content?digest")),
  },
];
