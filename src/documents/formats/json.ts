// Extracts the value of a JSON file, with its numbers exact.

import { findUnstorableValue } from "../../core/exact-json.ts";
import { readJsonText } from "../../core/json-value.ts";
import type { DocumentContent } from "../extraction.ts";
import { decodeDocument } from "../text.ts";
import { UnreadableDocumentError } from "../unreadable.ts";

export function extract(bytes: Uint8Array): DocumentContent<"value"> {
  const read = readJsonText(decodeDocument(bytes));
  if ("fault" in read)
    throw new UnreadableDocumentError(`the ${read.kind === "not_json" ? "file" : "JSON"} ${read.fault}`);

  const fault = findUnstorableValue(read.value);
  if (fault) throw new UnreadableDocumentError(`the JSON ${fault}`);

  return { value: read.value };
}
