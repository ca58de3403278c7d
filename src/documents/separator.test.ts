import { expect, test } from "vitest";
import { separatorOf } from "./separator.ts";

test("a stated separator outweighs the wanted columns, which outweigh the shape of the rows", () => {
  const text = "a|b\n1,5|2,5\n3,5|4,5\n";
  const byPipes = (separator) => (separator === "|" ? 2 : 0);

  expect(separatorOf(text).separator).toBe(",");
  expect(separatorOf(text, byPipes).separator).toBe("|");
  expect(separatorOf(`sep=;\n${text}`, byPipes)).toEqual({ separator: ";", skip: 6 });
});
