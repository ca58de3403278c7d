import { generatePages } from "../scripts/docs/pages.ts";
import { library, test } from "./support/project.ts";
import { readReference } from "./support/reference.ts";

const blocks = (text: string, language: string): string[] =>
  text
    .split(`\n\`\`\`${language}\n`)
    .slice(1)
    .map((rest) => rest.slice(0, rest.indexOf("```")));

test("the generated parts of the reference are current (`npm run docs` writes them)", async ({ expect }) => {
  for (const { file, saved, current } of await generatePages()) expect(saved, file.pathname).toBe(current);
});

test.concurrent("the example of a callback runs as written", async ({ scratch, expect }) => {
  const section = readReference("steps", "## Callbacks");
  const project = scratch({ "proviso.yaml": blocks(section, "yaml")[0] });

  expect(await project.exec(["sh", "-ec", blocks(section, "sh")[0]])).toMatchObject({ code: 0 });
  expect((await project.run("status", "--json")).json.status).toBe("succeeded");
});

test.concurrent("the example of each runs again only for the edited file", async ({ scratch, expect }) => {
  const project = scratch({
    "proviso.yaml": blocks(readReference("workflow", "## Repeating with each"), "yaml")[0],
    "contracts/a.md": "Signed: a",
    "contracts/b.md": "Signed: b",
  });
  expect((await project.run("run")).code).toBe(0);

  project.write({ "contracts/b.md": "Signed: c" });
  expect((await project.run("resume")).code).toBe(0);

  const items = (await project.events())
    .filter(({ type }) => type === "intent")
    .map(({ item }) => item.label);
  expect(items.sort()).toEqual(["contracts/a.md", "contracts/b.md", "contracts/b.md"]);
});

test.concurrent("the example of an effect ships the approved copy", async ({ scratch, expect }) => {
  const project = scratch({
    "proviso.yaml": blocks(readReference("gates-and-effects"), "yaml")[0],
    "site/index.html": "hello",
  });
  await project.exec(["sh", "-c", "proviso run; proviso approve review && proviso resume"]);

  expect(project.read("live/index.html")).toBe("hello");
});

test.concurrent("the library's examples print what their comments say", async ({ scratch, expect }) => {
  const examples = blocks(readReference("library"), "js");
  expect(examples.length).toBeGreaterThan(1);

  for (const code of examples) {
    const project = scratch({ "example.mjs": code.replace('"proviso"', JSON.stringify(library)) });
    const { stdout, stderr } = await project.exec([process.execPath, "example.mjs"]);

    expect(stdout.trim() + stderr).toBe(/console\.log.*\/\/ (.*)/.exec(code)[1]);
  }
});
