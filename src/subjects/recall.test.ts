import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { Bound } from "./bound.ts";
import { uncachedLook, workingTree } from "./working-tree.ts";

let dir = "";

const at = (path) => join(dir, path);
const link = (path, target) => fs.symlinkSync(target, at(path));
const remove = (path) => fs.rmSync(at(path), { recursive: true, force: true });
const move = (from, to) => fs.renameSync(at(from), at(to));

function put(path, text = path) {
  fs.mkdirSync(dirname(at(path)), { recursive: true });
  fs.writeFileSync(at(path), text);
  fs.utimesSync(at(path), 1000, 1000);
}

beforeAll(() => {
  dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "recall-")));
  vi.stubEnv("GIT_CONFIG_GLOBAL", "/dev/null");
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");

  put(".proviso/x");
  for (let n = 0; n < 1000; n++) put(`src/many/${n}.ts`);
  execFileSync("git", ["init", "-q"], { cwd: dir, env: { PATH: process.env.PATH } });
});

afterAll(() => {
  vi.unstubAllEnvs();
  remove(".");
});

/** As one command would. */
async function expand(entries) {
  const files = workingTree(dir);

  return files.look().expand(entries).finally(files.close);
}

async function recalled(entries) {
  for (;;) {
    const expansion = await expand(entries);
    if (expansion.summary) return expansion;

    await sleep(60);
  }
}

const contentOf = ({ files, missing }) => JSON.stringify([[...files].sort(), missing]);

function reset() {
  for (const path of ["src/few", "other", ".gitignore"]) remove(path);
  for (const path of ["a.ts", "b.ts", "notes", "deep/c.ts"]) put(`src/few/${path}`);
}

const changes = {
  "an edit that keeps size and mtime": () => put("src/few/a.ts", "src/few/A.ts"),
  "a new file": () => put("src/few/deep/new.ts"),
  "a deleted file": () => remove("src/few/b.ts"),
  "a file that becomes a folder": () => [remove("src/few/notes"), put("src/few/notes/d.ts")],
  "a link to nothing": () => link("src/few/gone.ts", "nothing"),
  "a folder that moves behind a link, and grows": () => [
    move("src/few/deep", "other"),
    link("src/few/deep", "../../other"),
    put("other/e.ts"),
  ],
};

describe.each([[{ kind: "path", text: "src/**/*.ts" }], [{ kind: "git", text: "src" }]])(
  "the kept answer for %j",
  (entry) => {
    test.each(Object.keys(changes))("is the true one, and is not given after %s", async (name) => {
      reset();
      const before = await recalled([entry]);

      expect(contentOf(before)).toBe(contentOf(await uncachedLook(dir).expand([entry])));
      expect(before.summary.digest).toBe(new Bound(before.files).digest);

      changes[name]();
      const truth = contentOf(await uncachedLook(dir).expand([entry]));

      expect(truth).not.toBe(contentOf(before));
      expect(contentOf(await expand([entry]))).toBe(truth);

      await sleep(60);
      await expand([entry]);
      expect(contentOf(await expand([entry]))).toBe(truth);
    });
  },
);

test("a kept answer follows what git ignores, and is not used for other exclusions", async () => {
  const entry = { kind: "git", text: "src" };
  reset();
  await recalled([entry]);

  expect((await expand([entry, { kind: "exclude", text: "src/few" }])).files.size).toBe(1000);

  put(".gitignore", "b.ts\n");
  expect((await expand([entry])).files.size).toBe(1003);
});

test("a kept answer outlives new files elsewhere, but not an edit that another entry saw first", async () => {
  const entry = { kind: "path", text: "src" };
  reset();
  const before = await recalled([entry]);

  put("other/f.ts");
  await sleep(60);
  await expand([{ kind: "path", text: "other" }]);
  expect(contentOf(await expand([entry]))).toBe(contentOf(before));
  expect((await expand([entry])).summary).toEqual(before.summary);

  put("src/few/a.ts", "edited");
  await sleep(60);
  await expand([{ kind: "path", text: "src/few" }]);
  expect(contentOf(await expand([entry]))).toBe(contentOf(await uncachedLook(dir).expand([entry])));
});
