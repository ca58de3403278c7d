import { describe } from "vitest";
import { test } from "../support/project.ts";
import { assertion, cardOf, typedSlot } from "./cards.ts";

const files = {
  "card.yaml": cardOf({ n: typedSlot("number") }, { small: assertion("inputs.n", "less_than", 100) }),
  "n=1.json": "500",
  "rows.csv": "n\n5\n",
};

describe.concurrent("verify answers alike whether or not it takes its shortcut", () => {
  test.for([
    [1, ["--input", "n=n=1.json"]],
    [0, ["--dataset=rows.csv", "--json"]],
    [2, ["--input", "n=n=1.json", "--input", "n=n=1.json"]],
    [2, ["--input", "n= "]],
    [2, ["--dataset="]],
  ] as const)("with exit code %i, for %j", async ([code, flags], { scratch, expect }) => {
    const project = scratch(files);
    const quick = await project.run("verify", "card.yaml", ...flags);
    const full = await project.run("-C", ".", "verify", "card.yaml", ...flags);

    expect([quick.code, quick.stdout, quick.stderr]).toEqual([code, full.stdout, full.stderr]);
  });
});
