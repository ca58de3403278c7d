import { test } from "../support/project.ts";

const review = { id: "review", gate: { binds: ["notes.md"], grants: ["ship"] } };
const files = {
  "notes.md": "v1",
  "deploy.sh": "#!/bin/sh\ncat dist/* >> ../shipped\n",
  "dist/a.js": "one\n",
};
const workflow = (...steps) => ({ "proviso.yaml": { name: "w", steps } });
const ship = (step) => ({ id: "ship", requires: "ship", ...step });

test.concurrent.for([
  ["a script is edited", { "deploy.sh": "#!/bin/sh\necho other >> ../shipped\n" }, "deploy.sh"],
  ["a file in a named folder is edited", { "dist/a.js": "two\n" }, "dist/a.js"],
  ["a named path appears", { "extra.txt": "" }, "extra.txt"],
  [
    "the package script is edited",
    { "package.json": '{"scripts": {"ship": "./deploy.sh dist"}}' },
    "package.json",
  ],
])(
  "nothing ships until a new approval if %s after the approval",
  async ([, edit, key], { scratch, expect }) => {
    const project = scratch({
      ...files,
      "package.json": '{"scripts": {"ship": "./deploy.sh dist extra.txt"}}',
      ...workflow(review, ship({ run: "npm run -s ship" })),
    });
    await project.run("run");
    await project.run("approve", "review");
    project.write(edit);

    expect((await project.run("resume")).code).toBe(3);
    expect(project.exists("../shipped")).toBe(false);
    expect((await project.run("diff", "review", "--json")).json.changes.map((change) => change.key)).toEqual([
      key,
    ]);

    await project.run("approve", "review");
    expect((await project.run("resume")).code).toBe(0);
    expect(project.lines("../shipped")).toHaveLength(1);
  },
);

test.concurrent("an output made after the approval is shown before it ships, unless an approved effect made it", async ({
  scratch,
  expect,
}) => {
  const project = scratch({
    ...files,
    ...workflow(
      review,
      { id: "amount", run: "echo 500" },
      ship({ run: 'echo "$N" >> log; cat log', env: { N: "${{ steps.amount.output }}" } }),
      ship({ id: "tell", run: 'echo "told $N" >> log', env: { N: "${{ steps.ship.output }}" } }),
    ),
  });
  await project.run("run");
  await project.run("approve", "review");

  expect((await project.run("resume")).code).toBe(3);
  expect((await project.run("diff", "review", "--json")).json.changes).toMatchObject([
    { key: "step:amount", patch: expect.stringContaining("+500") },
  ]);

  await project.run("approve", "review");
  expect((await project.run("resume")).code).toBe(0);
  expect(project.lines("log")).toEqual(["500", "told 500"]);
});

test.concurrent("an item added to the list after the approval is not paid", async ({ scratch, expect }) => {
  const pay = {
    each: { in: "payees.txt" },
    run: 'echo "$TO" >> paid; wc -l paid',
    env: { TO: "${{ item }}" },
  };
  const project = scratch({ ...files, "payees.txt": "ann\n", ...workflow(review, ship(pay)) });
  await project.run("run");
  await project.run("approve", "review");
  project.write({ "payees.txt": "ann\nbob\n" });

  expect((await project.run("resume")).code).toBe(3);
  expect(project.lines("paid")).toEqual([]);

  await project.run("approve", "review");
  expect((await project.run("resume")).code).toBe(0);
  expect(project.lines("paid")).toEqual(["ann", "bob"]);
});

test.concurrent("a commit is judged on its own script, and on the ignored folder on disk", async ({
  scratch,
  expect,
}) => {
  const project = scratch({
    ...files,
    ".gitignore": "dist\n",
    ...workflow(review, ship({ run: "./deploy.sh dist" })),
  });
  const authorizes = async () => (await project.run("authorize", "ship", "--rev", "HEAD")).code === 0;
  await project.exec(["sh", "-c", "git init -q && git add -A && git commit -qm one"]);
  await project.run("run");
  await project.run("approve", "review");
  expect(await authorizes()).toBe(true);

  project.write({ "dist/a.js": "two\n" });
  expect(await authorizes()).toBe(false);

  project.write(files);
  await project.exec([
    "sh",
    "-c",
    "echo true >> deploy.sh && git commit -qam two && git checkout HEAD~ deploy.sh",
  ]);
  expect((await project.run("authorize", "ship")).code).toBe(0);
  expect(await authorizes()).toBe(false);
});

test.concurrent("a proof holds in a clone only once the ignored files that the effect reads are there", async ({
  scratch,
  expect,
}) => {
  const signed = { ...review, gate: { ...review.gate, approvers: { signers: "signers" } } };
  const project = scratch({
    ...files,
    ".gitignore": "dist\n",
    ...workflow(signed, ship({ run: "./deploy.sh dist" })),
  });
  const shell = (line) => project.exec(["sh", "-c", line]);
  const check = async () =>
    (await project.run("check-proof", "../proof.json", "--signers", "signers", "-C", "../clone", "--json"))
      .json;
  await shell('ssh-keygen -qt ed25519 -N "" -f ../key && echo "ann $(cat ../key.pub)" > signers');
  await shell("git init -q && git add -A && git commit -qm one && git clone -q . ../clone");
  await project.run("run");
  await project.run("approve", "review", "--key", "../key");
  await project.run("prove", "ship", "--key", "../key", "-o", "../proof.json");

  expect(await check()).toMatchObject({
    code: "PROOF_FILES_DIFFER",
    reason: expect.stringContaining("dist/a.js"),
  });

  await shell("cp -R dist ../clone");
  expect(await check()).toMatchObject({ valid: true });
});

test.concurrent("a package script that is edited between two looks of one process is read again", async ({
  scratch,
  expect,
}) => {
  const project = scratch({
    ...files,
    "package.json": '{"scripts": {"ship": "./deploy.sh"}}',
    "next.json": '{"scripts": {"ship": "./deploy.sh dist"}}',
    ...workflow(
      { id: "tests", run: "echo ran >> ../tests", gate: review.gate },
      { id: "edit", run: "cp next.json package.json" },
      ship({ run: "npm run -s ship" }),
    ),
  });

  expect((await project.run("run")).code).toBe(0);
  expect(project.lines("../tests")).toHaveLength(2);
  expect((await project.run("authorize", "ship")).code).toBe(0);
});

test.concurrent.for([
  ["mv dist ../live", 0],
  ["sh build.sh && cp -R dist ../live", 0],
  ["sh edit.sh && cp -R dist ../live", 4],
])("%j changes the dist that it reads, and the run exits %i", async ([run, code], { scratch, expect }) => {
  const edit = "echo two > dist/a.js";
  const project = scratch({
    ...files,
    "build.sh": edit,
    "edit.sh": edit,
    ...workflow(review, ship({ run })),
  });
  await project.run("run");
  await project.run("approve", "review");

  expect((await project.run("resume")).code).toBe(code);
  expect(project.exists("../live/a.js")).toBe(true);
});

test.concurrent("shipping the whole approved copy ships no file that the effect only reads beside it", async ({
  scratch,
  expect,
}) => {
  const run = '. ./.env && cp -R "$PROVISO_APPROVED_DIR" ../live && ./deploy.sh';
  const project = scratch({ ...files, ".env": "KEY=1", ...workflow(review, ship({ run })) });
  await project.run("run");
  await project.run("approve", "review");

  expect((await project.run("resume")).code).toBe(0);
  expect((await project.exec(["ls", "-A", "../live"])).stdout).toBe("notes.md\n");
});
