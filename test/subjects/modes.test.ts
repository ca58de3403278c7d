import { chmodSync } from "node:fs";
import { type Scratch, test } from "../support/project.ts";

function workflow(gate: object = {}, run = "true"): object {
  return {
    name: "site",
    steps: [
      { id: "review", gate: { binds: ["site"], grants: ["ship"], ...gate } },
      { id: "ship", requires: "ship", run },
    ],
  };
}

async function shell(project: Scratch, script: string): Promise<void> {
  const { code, stderr } = await project.exec(["sh", "-ec", script]);
  if (code !== 0) throw new Error(stderr);
}

async function approve(project: Scratch): Promise<void> {
  await project.run("run");
  await project.run("approve", "review");
}

const files = { "site/plain": "text", "site/tool": "#!/bin/sh\n", "v1/a": "same", "v2/a": "same" };
const links =
  "ln -s ../v1/a site/file; ln -s ../v1 site/folder; ln -s v1/a latest; ln -s ../latest site/chain";

test.concurrent.for([
  ["chmod +x site/plain", "site/plain", "mode: now executable"],
  ["chmod -x site/tool", "site/tool", "mode: no longer executable"],
  ["ln -sf ../v2/a site/file", "site/file", "link: ../v1/a -> ../v2/a"],
  ["ln -sfn ../v2 site/folder", "site/folder/a", "link site/folder: ../v1 -> ../v2"],
  ["ln -sf v2/a latest", "site/chain", "link: ../latest (latest -> v1/a) -> ../latest (latest -> v2/a)"],
  ["rm site/file; cp v1/a site/file", "site/file", "link: no longer to ../v1/a"],
])("`%s` ends an approval, as a change of %s", async ([script, key, note], { scratch, expect }) => {
  const project = scratch({ ...files, "proviso.yaml": workflow() });
  await shell(project, links);
  await approve(project);
  expect((await project.run("authorize", "ship")).code).toBe(0);

  await shell(project, script);
  const refused = await project.run("authorize", "ship", "--json");

  expect(refused.code).toBe(1);
  expect(refused.json.explanation).toContain(`review is stale: ${key} changed`);
  expect((await project.run("status", "--json")).json.gates[0].changed).toEqual([key]);
  expect((await project.run("diff", "review", "--json")).json.changes).toEqual([
    { key, change: "changed", patch: null, note },
  ]);
});

test.concurrent("a decision that stores only its difference keeps a changed mode", async ({
  scratch,
  expect,
}) => {
  const many = Object.fromEntries(Array.from({ length: 201 }, (_, n) => [`site/${n}`, "text"]));
  const project = scratch({ ...many, "proviso.yaml": workflow() });
  await approve(project);

  chmodSync(project.path("site/7"), 0o755);
  await project.run("approve", "review");

  expect((await project.run("authorize", "ship")).code).toBe(0);
  expect((await project.run("audit", "--json")).json.ok).toBe(true);
});

test.concurrent("a check that changes a mode proves nothing", async ({ scratch, expect }) => {
  const steps = [
    { id: "tests", run: "if [ -x a ]; then chmod -x a; else chmod +x a; fi", gate: { binds: ["a"] } },
  ];
  const project = scratch({ a: "text", "proviso.yaml": { name: "check", steps } });

  expect((await project.run("run", "--json")).json.reason).toMatch(
    /proved nothing.*\ba (changed|added|removed)/,
  );
});

test.concurrent.for([
  ["true", "chmod +x site/plain; git commit -qam mode; chmod -x site/plain"],
  [
    "false",
    "git update-index --chmod=+x site/plain; git commit -qm mode; git update-index --chmod=-x site/plain",
  ],
])(
  "with core.fileMode %s, a commit of another mode is not approved",
  async ([setting, script], { scratch, expect }) => {
    const project = scratch({ ...files, "proviso.yaml": workflow() });
    await shell(
      project,
      `${links}; git init -q; git config core.fileMode ${setting}; git add .; git commit -qm one`,
    );
    await approve(project);
    await shell(project, script);

    expect((await project.run("authorize", "ship", "--rev", "HEAD~")).code).toBe(0);
    expect((await project.run("authorize", "ship", "--rev", "HEAD", "--json")).json.explanation).toContain(
      "site/plain changed",
    );
  },
);

test.concurrent("the approved copy has the approved modes, whatever is on disk by then", async ({
  scratch,
  expect,
}) => {
  const run = 'cd "$PROVISO_APPROVED_DIR/site"; test -x tool; test ! -x plain';
  const project = scratch({ ...files, "proviso.yaml": workflow({ expires_on_change: false }, run) });
  await approve(project);
  await shell(project, "chmod -x site/tool; chmod +x site/plain");

  expect((await project.run("resume", "--json")).json.status).toBe("succeeded");
});
