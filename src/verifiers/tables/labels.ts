import { stringifyExact, withPlainNumbers } from "../../core/exact-json.ts";
import { listed } from "../../core/words.ts";
import type { Label } from "../calibration.ts";
import type { Verifier } from "../card/verifier.ts";
import { looseName } from "./header.ts";
import { quoted, type Row, type Table, tableFault } from "./table.ts";
import { truthOf } from "./typing.ts";

/** The names that the column of labels may have. Never a slot's: the judge would be shown the answer. */
export function labelColumnsFor(verifier: Verifier): string[] {
  const slots = [...verifier.slots.keys()].map(looseName);

  return ["label", "expected", "expected_verdict"].filter((name) => !slots.includes(looseName(name)));
}

export function labelColumnOf(file: string, table: Table, names: readonly string[]): string {
  const column = names.find((name) => table.columns.has(name));
  if (column) return column;

  const found = listed(table.headers, 12);
  throw tableFault(file, `has no column "${names[0]}". It has: ${found}. Add one that says passed or failed`);
}

export function labelOf(file: string, { line, cells, fault }: Row, column: string): Label {
  if (fault) throw tableFault(file, `has a fault at line ${line}: ${fault}`);

  const cell = cells.get(column) ?? { value: "" };
  if ("fault" in cell) throw tableFault(file, `has a fault at line ${line}: ${column} ${cell.fault}`);

  const text =
    typeof cell.value === "string" ? cell.value.trim() : stringifyExact(withPlainNumbers(cell.value));

  if (/^(pass(ed|es)?|ok|good)$/i.test(text) || truthOf(text) === true) return "passed";
  if (/^(fail(ed|s)?|bad)$/i.test(text) || truthOf(text) === false) return "failed";

  throw tableFault(file, `has the label ${quoted(text)} at line ${line}. Write passed or failed`);
}
