import { once } from "node:events";
import { createServer } from "node:http";
import { json as readJson } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { library, Scratch, until } from "../support/project.ts";
import { runsOf } from "../support/served-runs.ts";
import { Server } from "../support/server.ts";

const postgres = usePostgres();

describe.for(["SQLite", ...(noPostgres ? [] : ["PostgreSQL"])])("through a server on %s", (store) => {
  const notices = [];
  const receiver = createServer(async (request, response) => {
    notices.push(await readJson(request));
    response.end();
  });
  let flags: string[];
  let server: Server;
  let ann: ReturnType<typeof runsOf>;
  let bob: ReturnType<typeof runsOf>;

  beforeAll(async () => {
    const project = new Scratch();
    if (store === "PostgreSQL") project.env.PROVISO_DATABASE_URL = await postgres.database();

    await once(receiver.listen(0, "127.0.0.1"), "listening");
    flags = ["--notify", `http://127.0.0.1:${receiver.address().port}/`];
    server = await Server.start(project, { flags, withWorker: store === "PostgreSQL" });
    ann = runsOf(server, await server.makeToken({ actor: "human", name: "ann" }));
    bob = runsOf(server, await server.makeToken({ actor: "human", name: "bob" }));
  }, 120_000);

  afterAll(async () => {
    await server.cleanUp();
    receiver.close();
  });

  /** Writes a workflow whose review binds the file NAME.txt, and gives a function that starts a run of it. */
  function define(name: string, run = "true", before: object[] = []): () => Promise<string> {
    const steps = [
      ...before,
      { id: "review", gate: { binds: [`${name}.txt`], grants: ["ship"] } },
      { id: "ship", requires: "ship", run: `echo shipped >> ../${name}.log; ${run}` },
    ];
    server.project.write({ [`${name}.txt`]: "1", [`${name}.yaml`]: { name, steps } });

    return async () => (await ann.run(`${name}.yaml`)).run;
  }

  const effects = (name) => server.project.lines(`../${name}.log`).length;
  const look = async (run, view = "diff") => (await ann.get(`/${run}/gates/review/${view}`)).json;
  const noticeOf = (run, status) =>
    until(() => notices.find((one) => one.run === run && one.status === status));
  const itemOf = async (run) =>
    (await server.request("GET", "/v1/inbox", { token: ann.token })).json.items.find(
      (item) => item.run === run,
    );
  const remote = (...args) =>
    server.project.run(...args, "--server", server.url, { env: { PROVISO_TOKEN: ann.token } });

  async function approve(run) {
    await ann.decide(run);
    return ann.stopped(run);
  }

  test("a decision that has not seen the last one is told who decided what", async () => {
    const run = await define("seen")();
    const { digest, last_decision } = await look(run);
    await bob.decide(run, "rejected");

    const { status, json } = await ann.post(`/${run}/gates/review/decisions`, {
      decision: "approved",
      expect: digest,
      seen: last_decision,
    });
    expect([status, json.code]).toEqual([409, "GATE_DECISION_CONFLICT"]);
    expect(json.detail).toContain("human:bob rejected review");
    expect((await remote("approve", "review", "--run", run, "--seen", "0")).stderr).toContain(
      "human:bob rejected",
    );

    const seen = (await ann.stopped(run)).gates[0].last_decision;
    expect([(await look(run)).last_decision, (await look(run, "standing")).last_decision]).toEqual([
      seen,
      seen,
    ]);
    expect((await remote("approve", "review", "--run", run, "--seen", `${seen}`)).code).toBe(0);
    expect((await ann.stopped(run)).status).toBe("succeeded");
  });

  async function raceTwoDecisions(at: Server, run: string) {
    const { digest } = await look(run);
    const send = ({ token }, decision) =>
      runsOf(at, token).post(`/${run}/gates/review/decisions`, { decision, expect: digest });
    // Opens both connections, so that neither request has a head start.
    await Promise.all([ann, bob].map(({ token }) => runsOf(at, token).get(`/${run}`)));
    const replies = await Promise.all([send(ann, "approved"), send(bob, "rejected")]);

    return replies.map(({ json }) => json.code ?? "recorded").sort();
  }

  /** On a busy machine one request may end before the other is read. That is no race, so it is tried again. */
  async function expectOneOfTwoRecorded(at: Server, name: string) {
    let outcomes = ["recorded", "recorded"];
    for (let round = 0; round < 8 && outcomes.every((one) => one === "recorded"); round++)
      outcomes = await raceTwoDecisions(at, await define(`${name}-${round}`)());

    expect(outcomes).toEqual(["GATE_DECISION_CONFLICT", "recorded"]);
  }

  test("of two decisions sent at once without `seen`, one is recorded", async () => {
    await expectOneOfTwoRecorded(server, "race");
  });

  test.runIf(store === "PostgreSQL")(
    "the same holds when they are relayed to the run's runner",
    async ({ onTestFinished }) => {
      const elsewhere = new Scratch();
      elsewhere.env.PROVISO_DATABASE_URL = server.project.env.PROVISO_DATABASE_URL;
      const other = await Server.start(elsewhere, { flags });
      onTestFinished(() => other.cleanUp());

      await expectOneOfTwoRecorded(other, "relayed");
    },
  );

  test("a rejection from another run is shown with its run, and is what the diff starts from", async () => {
    const start = define("carried");
    const [first, second] = [await start(), await start()];
    await bob.decide(first, "rejected");

    const rejection = { decision: "rejected", actor: "human:bob", run: first };
    expect(await look(second)).toMatchObject({ since: rejection, changes: [] });
    expect(await look(second, "review")).toMatchObject({
      against: "decision",
      standing: { last: rejection },
    });
  });

  test("a run that waits for what another has shipped says so", async () => {
    const start = define("twins");
    const [first, second] = [await start(), await start()];
    await approve(first);

    expect((await itemOf(second)).decided_elsewhere).toMatchObject({
      run: first,
      decision: "approved",
      used: true,
    });
    expect(await look(second, "standing")).toMatchObject({ last: null, newest: { run: first } });
  });

  test("the review and the approval name an earlier gate that still blocks", async () => {
    const run = await define("blocked", "true", [
      { id: "tests", run: "false", gate: { binds: ["blocked.txt"] } },
    ])();
    const { obstacles, rests_on } = await look(run, "standing");

    expect(obstacles).toEqual([{ operation: "ship", reason: expect.stringContaining("tests failed") }]);
    expect(rests_on).toMatchObject([{ id: "tests", blocking: true }]);
    expect((await remote("approve", "review", "--run", run)).stdout).toMatch(
      /ship stays refused.*tests failed/,
    );
  });

  test("the diff has the pinned command, handler and prompt that an approval unlocks", async () => {
    const effect = { requires: "ship" };
    const steps = [
      { id: "review", gate: { binds: ["unlocks.yaml"], grants: ["ship"] } },
      { id: "send", ...effect, run: ["echo", "sent"] },
      { id: "pay", ...effect, call: "transfer" },
      { id: "tell", ...effect, agent: { prompt: "Announce it" } },
    ];
    const agents = { writer: { use: "command", command: ["cat"] } };
    server.project.write({ "unlocks.yaml": { name: "unlocks", agents, steps } });
    const script = `const { open } = await import(${JSON.stringify(library)});
      const project = await open({ dir: ".", handlers: { transfer() {} } });
      console.log((await project.run("unlocks.yaml")).run);
      await project.close();`;
    const { stdout, stderr } = await server.project.exec(["node", "--input-type=module", "-e", script]);
    const run = stdout.trim();
    expect(run, stderr).not.toBe("");

    const { operations } = (await look(run)).unlocks;
    expect(operations[0].steps).toMatchObject([
      { command: ["echo", "sent"] },
      { handler: "transfer" },
      { prompt: "Announce it" },
    ]);
    expect((await look(run, "review")).operations).toEqual(operations);
    expect((await remote("diff", "review", "--run", run)).stdout).toMatch(
      /Approving unlocks ship.*"sent".*handler.*transfer.*an agent.*Announce it/s,
    );
  });

  test("a replaced plan is named, and stands in the way of an operation that no step does", async () => {
    const write = (binds) =>
      server.project.write({
        "a.txt": "1",
        "b.txt": "1",
        "push.yaml": { name: "push", steps: [{ id: "review", gate: { binds, grants: ["push"] } }] },
      });
    write(["a.txt"]);
    const { run } = await ann.run("push.yaml");
    write(["a.txt", "b.txt"]);
    await ann.run("push.yaml");

    expect((await look(run, "standing")).obstacles[0].reason).toContain("replaced the plan");
    expect((await remote("status", "--run", run)).stdout).toContain("replaced its plan");
  });

  test("a step that is out of date is announced, and resolving it resumes the run", async () => {
    const run = await define("stale", "true", [{ id: "build", run: "cat stale.txt >> ../builds" }])();
    server.project.write({ "stale.txt": "2" });
    await approve(run);

    expect(await itemOf(run)).toMatchObject({
      step: "build",
      outdated: true,
      doubt: { answers: ["retry", "done"] },
    });
    await until(() => notices.some((one) => one.run === run && one.waiting[0]?.outdated));
    expect(effects("stale")).toBe(0);

    await ann.post(`/${run}/steps/build/resolve`, { resolution: "retry" });
    expect((await ann.stopped(run)).status).toBe("succeeded");
    expect([server.project.read("../builds"), effects("stale")]).toEqual(["12", 1]);
  });

  test("neither a decision nor an agent's retry repeats a failed effect, and a person's retry does", async () => {
    const agent = runsOf(server, await server.makeToken({ actor: "agent" }));
    const run = await define("fails", "false")();
    expect((await approve(run)).failed_effects).toEqual(["ship"]);

    await agent.post(`/${run}/resume`, { retry: true });
    expect((await ann.stopped(run)).status).toBe("failed");
    expect(effects("fails")).toBe(1);

    await ann.post(`/${run}/resume`, { retry: true });
    await ann.stopped(run);
    expect(effects("fails")).toBe(2);

    expect((await bob.decide(run)).json.recorded).toBe(true);
    expect((await ann.stopped(run)).status).toBe("failed");
    expect(effects("fails")).toBe(2);
  });

  test("a cancelled run's doubt holds another run back until a person resolves it", async () => {
    const start = define("doubt", "test -e ../calm || sleep 60");
    const [first, second] = [await start(), await start()];
    await ann.decide(first);
    await until(() => effects("doubt") === 1);
    await ann.post(`/${first}/cancel`);

    expect((await noticeOf(first, "cancelled")).waiting).toMatchObject([{ step: "ship", for: "resolution" }]);
    expect(await itemOf(first)).toMatchObject({ for: "resolution", cancelled: true });
    expect((await look(second, "standing")).obstacles[0].reason).toContain(`in run ${first}`);

    const other_doubt = { run: first, step: "ship", resolved: false };
    expect(await approve(second)).toMatchObject({ status: "uncertain", other_doubt });
    expect(await noticeOf(second, "uncertain")).toMatchObject({ other_doubt });

    server.project.write({ "../calm": "" });
    await ann.post(`/${first}/steps/ship/resolve`, { resolution: "retry" });
    expect(await itemOf(first)).toBeUndefined();
    expect(await itemOf(second)).toMatchObject({ for: "resume", other_doubt: { resolved: true } });

    await ann.post(`/${second}/resume`);
    expect((await ann.stopped(second)).status).toBe("succeeded");
    expect(effects("doubt")).toBe(2);
  });
});
