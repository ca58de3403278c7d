import { textIn } from "../../documents/office/paragraph.ts";
import type { Workbook } from "./workbook.ts";

export type SharedTexts = (index: number) => string | undefined;

/**
 * Any cell may refer to any of a workbook's texts, so all must be at hand. They are kept as bytes,
 * since strings cut from the XML would keep all of it alive.
 */
export async function sharedTextsOf(book: Workbook, path: string): Promise<SharedTexts> {
  // The texts are shorter than the XML that holds them, and the rest of the buffer is never touched.
  const bytes = Buffer.alloc(book.sizeOf(path));
  const ends: number[] = [];
  let length = 0;

  await book.read(path, {
    name: "si",
    visit(item) {
      length += bytes.write(textIn(item), length);
      ends.push(length);
    },
  });

  return (index) => (index in ends ? bytes.toString("utf8", ends[index - 1] ?? 0, ends[index]) : undefined);
}
