import { test } from "../support/project.ts";
import { readReference } from "../support/reference.ts";
import { codeOf, documents, edit, example, why } from "./projects.ts";

test.concurrent("the example is refused after a cited paragraph changes, and only then", async ({
  scratch,
  expect,
}) => {
  const project = scratch(example);
  expect([await codeOf(project, "run"), await codeOf(project, "approve", "review")]).toEqual([3, 0]);
  expect(project.read("answer.md")).toContain("Source: docs/refunds.md lines 14-15");

  edit(project, "docs/refunds.md", "five years", "three years");
  expect(await codeOf(project, "authorize", "publish")).toBe(0);

  edit(project, "docs/refunds.md", "30 days", "14 days");
  expect(await codeOf(project, "authorize", "publish")).toBe(1);
  expect(await why(project)).toContain("review is stale: docs/refunds.md lines 14-15 changed");
  expect(await codeOf(project, "resume")).toBe(3);
  expect(project.exists("published")).toBe(false);

  await project.run("approve", "review");
  expect(await codeOf(project, "resume")).toBe(0);
  expect(project.read("published/answer.md")).toContain("within 14 days of delivery");
  expect(await codeOf(project, "audit")).toBe(0);
});

test.concurrent("the manual's example gives the refusal that it shows", async ({ scratch, expect }) => {
  const page = readReference("context");
  const block = (language) => new RegExp(`^\`\`\`${language}\\n(.*?)\\n\`\`\``, "ms").exec(page)[1];
  const lines = block("console").split("\n");
  const script = lines.filter((line) => line.startsWith("$ ")).map((line) => line.slice(2));

  const project = scratch({ ...documents, "proviso.yaml": block("yaml") });
  const { stdout } = await project.exec(["sh", "-c", script.join("\n")]);

  expect(stdout).toContain("publish is granted by review");
  expect(stdout).toContain(lines.at(-1));
});
