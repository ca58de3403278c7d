import { expect, test } from "vitest";
import { detectSeparator } from "./separator.ts";

test("a stated separator outweighs the wanted columns, which outweigh the shape of the rows", () => {
  const text = "a|b\n1,5|2,5\n3,5|4,5\n";
  const byPipes = (separator) => (separator === "|" ? 2 : 0);

  expect(detectSeparator(text)).toBe(",");
  expect(detectSeparator(text, byPipes)).toBe("|");
  expect(detectSeparator(`sep=;\n${text}`, byPipes)).toBe(";");
});
