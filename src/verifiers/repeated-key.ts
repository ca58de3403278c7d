import { repeatedKeyIn } from "../core/repeated-key.ts";
import { quote } from "../workflow/nearest.ts";

/** `json` must be valid. The fault reads on from its name. */
export function repeatedKeyFault(json: string): string | undefined {
  const key = repeatedKeyIn(json);

  return key === undefined ? undefined : `has the key ${quote(key)} twice in one object. Remove one`;
}
