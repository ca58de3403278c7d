import { join } from "node:path";
import { describe } from "vitest";
import { cli, test } from "./support/project.ts";

const root = join(import.meta.dirname, "..");
const demo = [join(root, "node_modules/.bin/tsx"), join(root, "scripts/demo.ts")];

const story = [
  /plays the reviewer/,
  /\$ proviso run\n.*large ones pay less/,
  /\$ proviso approve review/,
  /\$ proviso why publish\n[^#]*src\/price\.js/,
  /Releases published: 0/,
  /\+const discountPercent = 15/,
  /\$ proviso approve review/,
  /Published price\.js/,
  /Releases published: 1/,
  /\$ proviso audit/,
];

describe.concurrent("the demo", () => {
  for (const env of [{ USER: "person" }, { CI: "true" }, { AI_AGENT: "1", PROVISO_ACTOR: "agent:coder" }]) {
    test(`tells the whole story under ${JSON.stringify(env)}`, async ({ scratch, expect }) => {
      const { code, stdout } = await scratch().exec(["sh", "-c", '"$@" 2>&1', "sh", ...demo, cli], { env });

      expect(code, stdout).toBe(0);
      expect(stdout).toMatch(new RegExp(story.map((part) => part.source).join(".*"), "s"));
    });
  }

  test("fails if the command does not behave as the story says", async ({ scratch, expect }) => {
    const project = scratch({ "yes.js": "" });

    const { code, stderr } = await project.exec([...demo, project.path("yes.js")]);

    expect(code).toBe(1);
    expect(stderr).toContain("proviso run exited 0, not 3");
  });
});

test("this repository's own workflow is valid", async ({ scratch, expect }) => {
  const { code, stdout, stderr } = await scratch().run("check", join(root, "proviso.yaml"));

  expect(code, stdout + stderr).toBe(0);
});
