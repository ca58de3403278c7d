import { describe } from "vitest";
import { isAlive } from "../support/processes.ts";
import { test, until } from "../support/project.ts";
import { exits } from "../support/release.ts";

// One grandchild ignores TERM and holds no pipe, so nothing but KILL to the group ends it.
const family = `#!/bin/sh
sh -c 'echo $$ >> pids; exec sleep 100' &
sh -c 'trap "" TERM INT HUP; echo $$ >> pids; exec sleep 100' > /dev/null 2>&1 &
wait
`;

function files(settings: object) {
  const steps = [{ id: "work", run: "./family.sh; true", ...settings }];

  return { "family.sh": family, "proviso.yaml": { name: "family", steps } };
}

describe.concurrent("no grandchild lives", () => {
  test("after a timeout", async ({ scratch, expect }) => {
    const project = scratch(files({ timeout: "3s", idempotent: true }));

    expect((await exits(project, 1, "run")).status).toBe("failed");
    expect(project.lines("pids").map(isAlive)).toEqual([false, false]);
  });

  test("after a cancel from another terminal, which ends the run for good", async ({ scratch, expect }) => {
    const project = scratch(files({}));
    const running = project.start("run", "--json");
    await until(() => project.lines("pids").length === 2);
    expect(project.lines("pids").map(isAlive)).toEqual([true, true]);

    await project.run("cancel");

    expect(await running.done).toMatchObject({ code: 1, json: { status: "cancelled" } });
    await exits(project, 1, "resume");
    expect(project.lines("pids").map(isAlive)).toEqual([false, false]);
  });

  test("after a cancel of a run whose writer was killed", async ({ scratch, expect }) => {
    const project = scratch(files({}));
    const running = project.start("run");
    await until(() => project.lines("pids").length === 2);
    running.child.kill("SIGKILL");
    await running.done;

    await project.run("cancel");

    expect((await exits(project, 0, "status")).status).toBe("cancelled");
    expect(project.lines("pids").map(isAlive)).toEqual([false, false]);
  });

  for (const { idempotent, code, status } of [
    { idempotent: true, code: 1, status: "failed" },
    { idempotent: false, code: 4, status: "uncertain" },
  ]) {
    test(`after Ctrl-C, which leaves the run ${status} if idempotent is ${idempotent}`, async ({
      scratch,
      expect,
    }) => {
      const project = scratch(files({ idempotent }));
      const running = project.start("run", "--json");
      await until(() => project.lines("pids").length === 2);

      running.child.kill("SIGINT");

      expect(await running.done).toMatchObject({ code, json: { status } });
      expect(project.lines("pids").map(isAlive)).toEqual([false, false]);
    });
  }
});
