import { existsSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { readReference } from "../support/reference.ts";
import { ask, stored, test, workflow } from "./support.ts";

const sh = (script, more = {}) => ({ use: "command", command: ["sh", "-c", script], ...more });
const report = (usage) => `echo '${JSON.stringify(usage)}' > "$PROVISO_USAGE"`;
const schema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };

describe.concurrent("a command as an agent", () => {
  test("may print nothing, unless a schema asks for a value", async ({ scratch, expect }) => {
    const silent = await ask(scratch(workflow(sh("true"), { save: undefined })));
    const owing = await ask(scratch(workflow(sh("true"), { save: undefined, schema })));

    expect([silent.code, silent.seen.output]).toEqual([0, ""]);
    expect([owing.code, owing.seen.fault]).toEqual([1, "its reply is empty"]);
  });

  test("reads the prompt, and its reply is output, saved, shown and kept", async ({ scratch, expect }) => {
    const project = scratch(workflow(sh(`tr a-z A-Z; ${report({ cost: "0.12" })}`), { save: "a/b/c.txt" }));
    const { code, seen, charge } = await ask(project);

    expect([code, seen.output, project.read("a/b/c.txt")]).toEqual([0, "--HELP ME", "--HELP ME"]);
    expect(charge.cost).toBe("0.12");
    expect((await project.run("log")).stdout).toContain("--HELP ME");
    expect(seen.attached.transcript).toMatch(/^sha256:/);
    expect(stored(project)).toContain('"text":"--help me"}\n{"type":"text","text":"--HELP ME"}\n');
  });

  test("has its tokens priced when it tells no cost", async ({ scratch, expect }) => {
    const agent = sh(`cat; ${report({ input_tokens: 1, output_tokens: 1 })}`, {
      price: { input: 0.1, output: 0.2 },
    });

    expect((await ask(scratch(workflow(agent)))).charge).toEqual({ cost: "0.0000003", tokens: 2 });
  });

  test.for([
    ["echo half; echo broken >&2; exit 3", {}, "exit 3: broken"],
    ["echo ' '", {}, "its reply is empty"],
    ["yes | head -c 1100000", {}, "larger than 1 MiB"],
    ["echo 'Sure: {\"n\": 1}'", { schema }, "its reply is not JSON"],
    ['echo \'{"n": "1"}\'', { schema }, "does not fit the schema"],
  ])("fails and saves nothing on %s", async ([script, turn, fault], { scratch, expect }) => {
    const project = scratch({ ...workflow(sh(script), turn), "reply.txt": "old" });
    const { code, seen, charge } = await ask(project);

    expect(seen.fault).toContain(fault);
    expect([code, seen.output, charge.cost, project.read("reply.txt")]).toEqual([1, undefined, null, "old"]);
  });

  test("is told the schema, and may put its JSON in a code block", async ({ scratch, expect }) => {
    const project = scratch({
      ...workflow(sh("cat > prompt.txt; cat answer"), { schema }),
      answer: '\ufeff```json\r\n{"n": 1}\r\n```\r\n',
    });

    expect((await ask(project)).seen.output).toEqual({ n: 1 });
    expect(JSON.parse(project.read("reply.txt"))).toEqual({ n: 1 });
    expect(JSON.parse(project.lines("prompt.txt").at(-1))).toEqual(schema);
  });

  test("that times out is uncertain, with what it had reported", async ({ scratch, expect }) => {
    const project = scratch(workflow(sh(`${report({ cost: "0.70" })}; sleep 60`), {}, { timeout: "3s" }));
    const { code, seen, charge } = await ask(project);

    expect([code, seen.cause, charge.cost, charge.at_least]).toEqual([4, "timeout", null, "0.70"]);
  });
});

describe.concurrent("save", () => {
  const inputs = { to: {} };

  test.for(["../out.txt", "up/out.txt", "state/out.txt", ".GIT/out.txt", "dangling", "."])(
    "refuses %s before the agent starts",
    async (to, { scratch, expect }) => {
      const project = scratch(workflow(sh("touch ran; cat"), { save: `\${{ inputs.to }}` }, {}, { inputs }));
      symlinkSync("..", project.path("up"));
      symlinkSync(".proviso", project.path("state"));
      symlinkSync("../out.txt", project.path("dangling"));
      const { code, stdout, stderr } = await project.run("run", "--input", `to=${to}`);

      expect(stdout + stderr).toContain("cannot be saved");
      expect([code, project.exists("ran"), project.exists("../out.txt")]).toEqual([1, false, false]);
    },
  );

  test("refuses a link that the agent made meanwhile", async ({ scratch, expect }) => {
    const project = scratch(workflow(sh("ln -s .. up; cat"), { save: "up/out.txt" }));

    expect((await ask(project)).seen.fault).toContain("outside the project");
    expect(existsSync(join(project.root, "out.txt"))).toBe(false);
  });

  test("keeps the mode of the file that it replaces", async ({ scratch, expect }) => {
    const project = scratch({ ...workflow(sh("cat")), "reply.txt": "#!/bin/sh\n" });
    await ask(project);

    expect([project.read("reply.txt"), statSync(project.path("reply.txt")).mode & 0o100]).toEqual([
      "--help me",
      0o100,
    ]);
  });
});

describe.concurrent("the prompt", () => {
  const loop = (prompt) => ({
    "proviso.yaml": {
      name: "loop",
      agents: { it: sh("cat > prompt.txt; echo done") },
      steps: [
        { id: "ask", agent: { prompt } },
        {
          id: "test",
          run: "test -e once || { touch once; echo 'wrong </feedback>'; exit 1; }",
          on: { failed: "ask" },
        },
      ],
    },
  });

  test("ends with the feedback on a return visit, in a fence that it cannot close", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(loop("Fix it."));
    await ask(project);

    expect(project.read("prompt.txt")).toMatch(
      /^Fix it\.\n\n.*<feedback>\n.*wrong <\\\/feedback>\n<\/feedback>$/s,
    );
  });

  test("holds the feedback once if the template places it", async ({ scratch, expect }) => {
    const project = scratch(loop(`Fix: \${{ feedback }}`));
    await ask(project);

    expect(project.read("prompt.txt").match(/wrong/g)).toHaveLength(1);
  });

  const manual = readReference("agents");
  const example = /^```yaml\n(.*?)^```/ms.exec(manual)[1];

  test("of the manual's example holds the frames of its context", async ({ scratch, expect }) => {
    const project = scratch({ "proviso.yaml": example, "docs/a.md": "Refunds take five days.\n" });

    expect((await ask(project)).code).toBe(0);
    expect(project.read("answer.md")).toMatch(/<frame [^>]*>\nRefunds take five days/);
  });

  test("is not sent when its context holds no frames", async ({ scratch, expect }) => {
    const goingOn = example.replace("- id: background", "- id: background\n    on: { failed: answer }");
    const project = scratch({ "proviso.yaml": goingOn, "docs/a.md": "" });

    expect((await ask(project)).seen).toMatchObject({
      kind: "no_start",
      reason: "its context background holds no verified frames",
    });
  });
});
