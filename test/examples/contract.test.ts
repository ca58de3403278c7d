import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { edited, fixture, mediaOf } from "../support/documents.ts";
import { test } from "../support/project.ts";

const read = (name) => readFileSync(new URL(`../../examples/contract/${name}`, import.meta.url));
const files = Object.fromEntries(
  ["contract.yaml", "contract.pdf", "fees.xlsx"].map((name) => [name, read(name)]),
);
const command = "verify contract.yaml --input contract=contract.pdf --input fees=fees.xlsx".split(" ");

const requirement = ({ json }, id) => json.outcome.requirements.find((each) => each.id === id);

test("the contract passes offline, citing page and cell", async ({ scratch }) => {
  const project = scratch(files);
  const result = await project.run(...command, "--json");

  expect(result.code, result.stdout + result.stderr).toBe(0);
  expect(requirement(result, "termination").citations).toMatchObject([{ locator: { page: 3 } }]);
  expect(requirement(result, "same_fee").citations).toEqual([
    { slot: "contract", locator: { page: 2 }, quote: "annual fee of EUR 84,000" },
    { slot: "fees", locator: { json_pointer: "/sheets/0/cells/21" }, quote: "84000" },
  ]);

  const { stdout } = await project.run(...command);
  expect(stdout).toContain("page 2");
  expect(stdout).toContain("Fees!D6");
});

test("a workbook with another total fails", async ({ scratch }) => {
  const fees = edited(mediaOf("xlsx", files["fees.xlsx"]), "xl/worksheets/sheet1.xml", (xml) =>
    xml.replace("84000", "86400"),
  );
  const result = await scratch({ ...files, "fees.xlsx": fees.bytes }).run(...command, "--json");

  expect(result.code).toBe(1);
  expect(requirement(result, "same_fee").reason).toBe("The contract says 84,000 and the workbook 86400.");
});

test("a scanned contract is inconclusive, and the report says why", async ({ scratch }) => {
  const result = await scratch({ ...files, "contract.pdf": fixture("scan.pdf").bytes }).run(...command);

  expect(result.code).toBe(4);
  expect(result.stdout).toContain("scanned");
});
