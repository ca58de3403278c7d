import { test } from "../../support/project.ts";

const env = {
  DEPLOY_KEY: "deploy-hunter2",
  PROVISO_TOKEN: "token-hunter2",
  OPENAI_API_KEY: "sk-model-hunter2",
};
const look = '#!/bin/sh\necho "$1 [$DEPLOY_KEY] [$PROVISO_TOKEN]" >> seen\necho "key $OPENAI_API_KEY"\n';

test.concurrent("a secret reaches only the steps that need it", async ({ scratch, expect }) => {
  const project = scratch({
    look,
    "proviso.yaml": {
      name: "w",
      secrets: ["DEPLOY_KEY"],
      agents: { a: { use: "command", command: ["./look", "agent"], quota: "./look quota" } },
      steps: [
        { id: "write", agent: { prompt: "Go" } },
        { id: "tests", run: "./look tests" },
        { id: "named", run: 'test -n "$DEPLOY_KEY" && ./look named' },
        { id: "group", pass_env: ["PROVISO_TOKEN"], parallel: [{ id: "listed", run: "./look listed" }] },
        { id: "review", gate: { binds: "look", grants: "deploy" } },
        { id: "deploy", requires: "deploy", run: "./look deploy" },
      ],
    },
  });

  const ran = await project.run("run", { env });
  await project.run("approve", "review");
  await project.run("resume", { env });

  expect(project.lines("seen")).toEqual([
    "quota [] []",
    "agent [] []",
    "tests [] []",
    "named [deploy-hunter2] []",
    "listed [] [token-hunter2]",
    "deploy [deploy-hunter2] []",
  ]);
  expect(ran.stdout + ran.stderr).not.toContain("hunter2");
  expect((await project.run("log", "tests")).stdout).toContain("key ***");
  expect((await project.exec(["grep", "-rl", "hunter2", ".proviso"])).code).toBe(1);
});

test.concurrent("a step that fails without a secret is told the line to add", async ({ scratch, expect }) => {
  const project = scratch({
    needs: '#!/bin/sh\ntest -n "$DEPLOY_KEY"\n',
    "proviso.yaml": { name: "w", secrets: ["DEPLOY_KEY"], steps: [{ id: "a", run: "./needs" }] },
  });
  const { code, stdout, stderr } = await project.run("run", { env: { DEPLOY_KEY: env.DEPLOY_KEY } });

  expect(code).toBe(1);
  expect(stdout + stderr).toContain("pass_env: [DEPLOY_KEY]");
});

test.concurrent("pass_env refuses a variable that every step gets", async ({ scratch, expect }) => {
  const project = scratch({
    "proviso.yaml": { name: "w", steps: [{ id: "a", run: "true", pass_env: ["NPM_TOKEN"] }] },
  });
  const { code, stderr } = await project.run("run");

  expect(code).toBe(2);
  expect(stderr).toContain("Add it to secrets");
});

test.concurrent.for([
  ["1 test failed", false],
  ["DEPLOY_KEY is not set", true],
] as const)(
  "a check that prints %j is told of pass_env: %s, and its agent never is",
  async ([said, isTold], { scratch, expect }) => {
    const project = scratch({
      check: `#!/bin/sh\ntest -e checked && exit\ntouch checked\necho "${said}"\nexit 1\n`,
      "proviso.yaml": {
        name: "w",
        secrets: ["DEPLOY_KEY"],
        agents: { a: { use: "command", command: ["sh", "-c", "cat > prompt"] } },
        steps: [
          { id: "fix", agent: { prompt: "Go" } },
          { id: "tests", run: "./check", gate: { binds: "check" }, on: { failed: "fix" } },
        ],
      },
    });
    const { stdout, stderr } = await project.run("run", { env: { DEPLOY_KEY: env.DEPLOY_KEY } });

    expect(project.read("prompt")).toContain(said);
    expect(project.read("prompt")).not.toContain("pass_env");
    expect((stdout + stderr).includes("pass_env: [DEPLOY_KEY]")).toBe(isTold);
  },
);
