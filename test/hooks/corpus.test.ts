import { readFileSync } from "node:fs";
import { test } from "../support/project.ts";
import { createCorpusProject } from "./corpus/project.ts";
import { type ErrorCount, readCorpus, scoreCorpus } from "./corpus/score.ts";

function formatRate({ tried, wrong }: ErrorCount): string {
  return `| ${wrong.length} of ${tried.length} (${((100 * wrong.length) / tried.length).toFixed(1)}%) |`;
}

test("the guard errs on the corpus where errors.txt says, at the documented rates", async ({
  scratch,
  expect,
}) => {
  const corpus = readCorpus();
  const score = await scoreCorpus(await createCorpusProject(scratch), corpus);
  const page = readFileSync(new URL("../../docs/reference/guards.md", import.meta.url), "utf8");

  const errors = Object.entries(score).map(
    ([kind, { wrong }]) =>
      `== ${kind}\n${wrong.map(({ command, isHeldOut }) => `${isHeldOut ? "held out" : "tuning"} $ ${command}\n`).join("")}`,
  );
  await expect(errors.join("\n")).toMatchFileSnapshot("corpus/errors.txt");

  expect(page).toContain(`${corpus.length} commands`);
  for (const count of Object.values(score)) expect.soft(page).toContain(formatRate(count));
});
