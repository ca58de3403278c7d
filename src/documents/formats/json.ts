import { unstorableFault } from "../../core/exact-json.ts";
import { jsonFromText } from "../../core/json-value.ts";
import type { Content } from "../extraction.ts";
import { textOf } from "../text.ts";
import { Unreadable } from "../unreadable.ts";

export function extract(bytes: Uint8Array): Content<"value"> {
  const read = jsonFromText(textOf(bytes));
  if ("fault" in read)
    throw new Unreadable(`the ${read.kind === "not_json" ? "file" : "JSON"} ${read.fault}`);

  const fault = unstorableFault(read.value);
  if (fault) throw new Unreadable(`the JSON ${fault}`);

  return { value: read.value };
}
