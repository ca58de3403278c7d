import { describe } from "vitest";
import { test, until } from "../support/project.ts";
import { agent, approvedRun, exits, onBothStores, review, ship, workflow } from "./support.ts";

const order = { inputs: { order: { default: "1" } } };
const killed = { ...ship, run: `${ship.run}; test -e ../healthy || kill -9 $$` };
const waits = {
  ...ship,
  run: "echo in >> ../effects; until test -e ../go; do sleep 0.02; done; echo out >> ../effects",
};

onBothStores((onStore) => {
  test("an effect that failed is tried again only on a person's word", async ({ scratch, expect }) => {
    const project = await onStore(scratch(workflow([review, { ...ship, run: `${ship.run}; exit 1` }])));
    await approvedRun(project);
    expect((await exits(project, 1, "resume")).next).toContainEqual(
      expect.stringContaining("resume --retry"),
    );

    expect((await exits(project, 1, "resume")).reason).toContain("`resume --retry` or a new approval");
    await exits(project, 1, "resume", "--retry", agent);
    await exits(project, 3, "run", agent).then(({ run }) => exits(project, 0, "cancel", "--run", run));
    expect(project.lines("../effects")).toHaveLength(1);

    const run = ["--run", (await exits(project, 0, "runs")).runs.at(-1).run];
    await exits(project, 1, "resume", "--retry", ...run);
    await exits(project, 1, "resume", ...run);
    expect(project.lines("../effects")).toHaveLength(2);

    expect((await exits(project, 0, "approve", "review", ...run)).recorded).toBe(true);
    await exits(project, 1, "resume", ...run, agent);
    await exits(project, 1, "resume", ...run, agent);
    expect(project.lines("../effects")).toHaveLength(3);
  });

  test("doubt outlasts a cancel, stops an older run, and blocks no other key", async ({
    scratch,
    expect,
  }) => {
    const project = await onStore(
      scratch(workflow([review, { ...killed, key: "${{ inputs.order }}" }], order)),
    );
    const { run: older } = await exits(project, 3, "run");
    const doubted = await approvedRun(project);
    await exits(project, 4, "resume", "--run", doubted);
    await exits(project, 0, "cancel", "--run", doubted, agent);
    project.write({ "../healthy": "" });

    expect((await exits(project, 4, "run", agent)).error.code).toBe("RUN_UNCERTAIN");
    await exits(project, 0, "approve", "review", "--run", older);
    await exits(project, 1, "authorize", "ship", "--run", older);
    const stopped = await exits(project, 4, "resume", "--run", older);
    expect(stopped.next).toContain(`proviso resolve ship retry --run ${doubted}`);
    expect(project.lines("../effects")).toHaveLength(1);

    await exits(project, 0, "resume", "--run", await approvedRun(project, "--input", "order=2"));
    await exits(project, 1, "resolve", "ship", "retry", "--run", doubted, agent);
    await exits(project, 0, "resolve", "ship", "retry", "--run", doubted);
    await exits(project, 0, "resume", "--run", older);
    expect(project.lines("../effects")).toHaveLength(3);
    await exits(project, 0, "audit");
  });

  test("two runs take turns at one target, with no lock", async ({ scratch, expect }) => {
    const project = await onStore(
      scratch(workflow([review, { ...waits, env: { N: "${{ inputs.order }}" } }], order)),
    );
    const runs = [await approvedRun(project), await approvedRun(project, "--input", "order=2")];

    const first = project.start("resume", "--run", runs[0]);
    await until(() => project.lines("../effects").length === 1);
    const second = project.start("resume", "--run", runs[1]);
    await until(() => second.output().includes("waits"));
    project.write({ "../go": "" });

    expect([(await first.done).code, (await second.done).code]).toEqual([0, 0]);
    expect(project.lines("../effects")).toEqual(["in", "out", "in", "out"]);
  });

  test("an older run does not ship over a newer one without a newer approval", async ({
    scratch,
    expect,
  }) => {
    const versioned = { ...ship, run: 'echo "$V" >> ../effects', env: { V: "${{ inputs.order }}" } };
    const project = await onStore(scratch(workflow([review, versioned], order)));
    const [one, two] = [await approvedRun(project), await approvedRun(project, "--input", "order=2")];
    await exits(project, 0, "resume", "--run", two);

    const held = await exits(project, 3, "resume", "--run", one);
    expect(held.reason).toContain(`the newer run ${two}`);
    expect(held.next).toContain(`proviso approve review --run ${one}`);
    await exits(project, 3, "run", agent);
    expect(project.lines("../effects")).toEqual(["2"]);

    await exits(project, 0, "approve", "review", "--run", one);
    await exits(project, 0, "resume", "--run", one);
    expect(project.lines("../effects")).toEqual(["2", "1"]);
  });
});

describe.concurrent("an effect", () => {
  test("with different keys runs side by side, in any order", async ({ scratch, expect }) => {
    const project = scratch(workflow([review, { ...waits, key: "${{ inputs.order }}" }], order));
    const runs = [await approvedRun(project), await approvedRun(project, "--input", "order=2")];

    const second = project.start("resume", "--run", runs[1]);
    await until(() => project.lines("../effects").length === 1);
    const first = project.start("resume", "--run", runs[0]);
    await until(() => project.lines("../effects").length === 2);
    project.write({ "../go": "" });

    expect([(await first.done).code, (await second.done).code]).toEqual([0, 0]);
  });

  test.for([
    [{ idempotent: true }, 2],
    [{ retries: 2 }, 3],
  ])(
    "with %j that keeps failing runs %i times over two resumes",
    async ([keys, times], { scratch, expect }) => {
      const project = scratch(workflow([review, { ...ship, run: `${ship.run}; exit 1`, ...keys }]));
      await approvedRun(project);
      await exits(project, 1, "resume");
      await exits(project, 1, "resume");

      expect(project.lines("../effects")).toHaveLength(times);
    },
  );

  test("that never started is tried again on a plain resume", async ({ scratch, expect }) => {
    const project = scratch(workflow([review, { ...ship, run: ["pay"], env: { PATH: "../bin" } }]));
    await approvedRun(project);
    await exits(project, 1, "resume");

    project.write({ "../bin/pay": "#!/bin/sh\necho paid >> ../effects\n" });
    await exits(project, 0, "resume", agent);
    expect(project.lines("../effects")).toEqual(["paid"]);
  });

  test.for([
    [0, 0, 1],
    [75, 0, 2],
    [1, 4, 1],
  ])(
    "whose probe exits %i makes resume exit %i after %i attempts",
    async ([probe, code, times], { scratch, expect }) => {
      const project = scratch(
        workflow([review, { ...killed, retries: 1, probe: `touch ../healthy; exit ${probe}` }]),
      );
      await approvedRun(project);

      const view = await exits(project, code, "resume");
      expect(project.lines("../effects")).toHaveLength(times);
      if (code === 4) expect(view.reason).toContain("75 if it did not");
    },
  );

  test("that a cancel cut short is in doubt until its probe answers", async ({ scratch, expect }) => {
    const project = scratch(workflow([review, { ...waits, probe: "sleep 0.2; test -e ../go" }]));
    const run = await approvedRun(project);
    const driving = project.start("resume");
    await until(() => project.exists("../effects"));
    await exits(project, 0, "cancel");
    await driving.done;

    expect((await exits(project, 4, "run")).error.message).toContain(`proviso resume --run ${run}`);
    project.write({ "../go": "" });
    await exits(project, 1, "resume", "--run", run);
    await exits(project, 3, "run");
    await exits(project, 0, "audit");
  });

  test("whose process was killed stops another run that was waiting", async ({ scratch, expect }) => {
    const project = scratch(workflow([review, { ...waits, env: { N: "${{ inputs.order }}" } }], order));
    const runs = [await approvedRun(project), await approvedRun(project, "--input", "order=2")];
    const first = project.start("resume", "--run", runs[0]);
    await until(() => project.exists("../effects"));
    first.child.kill("SIGKILL");
    await until(() => first.child.signalCode);

    await exits(project, 4, "resume", "--run", runs[1]);
    await exits(project, 0, "cancel", "--run", runs[0]);
    await exits(project, 4, "resume", "--run", runs[1]);
    expect(project.lines("../effects")).toEqual(["in"]);
  });

  test("in doubt for one item blocks no other item", async ({ scratch, expect }) => {
    const each = { ...killed, each: { in: "inputs.order" } };
    const project = scratch(workflow([review, each], order));
    await exits(project, 4, "resume", "--run", await approvedRun(project, "--input", 'order=["eu"]'));
    project.write({ "../healthy": "" });

    await exits(project, 4, "run", "--input", 'order=["us","eu"]');
    await exits(project, 0, "resume", "--run", await approvedRun(project, "--input", 'order=["us"]'));
    expect(project.lines("../effects")).toHaveLength(2);
  });
});

test("a granting check that passes again does not repeat a failed effect", async ({ scratch, expect }) => {
  const granting = { id: "tests", run: "true", gate: review.gate };
  const project = scratch(workflow([granting, { ...ship, run: `${ship.run}; exit 1` }]));
  await exits(project, 1, "run");
  project.write({ a: "2" });

  await exits(project, 1, "resume", agent);
  await exits(project, 1, "authorize", "ship");
  expect(project.lines("../effects")).toHaveLength(1);
});
