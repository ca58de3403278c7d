import { describe } from "vitest";
import { findProgram } from "../../scripts/services/programs.ts";
import { test } from "../support/project.ts";
import { approve, files, repository, sh } from "./repository.ts";

const theirs = "touch ../theirs";

/** The real programs. Each is set up with a pre-push job of the user's own. */
const managers = {
  husky: {
    files: { ".husky/pre-push": `${theirs}\n` },
    program: findProgram("husky", [`${import.meta.dirname}/../../node_modules/.bin`]),
    install: "",
  },
  lefthook: {
    files: {
      "lefthook.yml": `# Ours.\npre-push:\n    commands:\n        theirs:\n            run: ${theirs}\n`,
    },
    program: findProgram("lefthook"),
    install: "install",
  },
  "pre-commit": {
    files: {
      ".pre-commit-config.yaml": {
        repos: [
          {
            repo: "local",
            hooks: [
              {
                id: "a",
                name: "a",
                entry: theirs,
                language: "system",
                pass_filenames: false,
                always_run: true,
              },
            ],
          },
        ],
      },
    },
    program: findProgram("pre-commit"),
    install: "install -t pre-push",
  },
};

describe.concurrent.each(Object.entries(managers))("under %s", (name, manager) => {
  test.for(["before", "after"])(
    "the hook holds when installed %s it, outlives its reinstall, and leaves with no trace",
    async (order, { scratch, expect, skip }) => {
      skip(!manager.program, `${name} is not on PATH.`);

      const project = await repository(scratch({ ...files, ...manager.files }));
      const activate = `"${manager.program}" ${manager.install}`;
      const push = (ref) => project.exec(["git", "push", "origin", ref]);
      const expectRefused = async (ref) => {
        const { code, stdout, stderr } = await push(ref);
        expect([code, stdout + stderr]).toEqual([1, expect.stringContaining("push is not authorized")]);
      };

      await sh(project, `git push -q origin main main:old && ${order === "after" ? activate : "true"}`);
      await sh(project, "proviso hook install git && date > b.txt && git add -A && git commit -qm two");
      expect(await sh(project, "git show")).not.toContain(project.root);
      await expectRefused("main");

      await sh(project, `${activate} && ${activate}`);
      await expectRefused("main");
      // This push changes no file.
      await expectRefused("origin/main:refs/heads/copy");

      await sh(project, `${approve} && rm -f ../theirs`);
      expect(await push("main")).toMatchObject({ code: 0 });
      expect(project.exists("../theirs")).toBe(true);

      await sh(project, "proviso hook uninstall git && git add -A");
      expect(await sh(project, "git diff --name-only HEAD~")).toBe("b.txt\n");
      expect((await project.exec(["grep", "-rl", "proviso", ".git/hooks"])).stdout).toBe("");
    },
  );
});
