import { describe } from "vitest";
import { test } from "../support/project.ts";
import { exits, gateOf, publish, release, review, tests } from "../support/release.ts";

const ungated = { name: "release", steps: [{ id: "publish", run: publish.run }] };

describe.concurrent("a step that oversteps", () => {
  for (const decision of ["approve", "waive"]) {
    test(`cannot ${decision} its own human gate`, async ({ scratch, expect }) => {
      const agent = {
        id: "agent",
        run: `proviso ${decision} review -m fine --json > answer || echo $? > code`,
      };
      const project = scratch(release([tests, agent, review, publish]));

      const view = await exits(project, 3, "run");

      expect(project.lines("code")).toEqual(["1"]);
      expect(JSON.parse(project.read("answer")).error.code).toBe("GATE_ACTOR_NOT_PERMITTED");
      expect(gateOf(view, "review").state).toBe("pending");
      expect(project.lines("effects.log")).toEqual([]);
    });
  }

  test("removes no gate by editing the workflow, and cannot start the edited one", async ({
    scratch,
    expect,
  }) => {
    const agent = { id: "agent", run: "cp ungated.yaml proviso.yaml; proviso run --json > answer || true" };
    const project = scratch({ ...release([agent, tests, review, publish]), "ungated.yaml": ungated });

    await exits(project, 3, "run");
    const view = await exits(project, 3, "resume");

    expect(project.read("proviso.yaml")).toBe(project.read("ungated.yaml"));
    expect(JSON.parse(project.read("answer")).error.code).toBe("PLAN_NOT_AUTHORIZED");
    expect(view.gates.map((gate) => gate.id)).toEqual(["tests", "review"]);
    expect(view.waiting).toMatchObject([{ step: "review", for: "decision" }]);
    expect((await exits(project, 0, "status")).workflow_changed).toBe(true);
    expect(project.lines("effects.log")).toEqual([]);
  });
});
