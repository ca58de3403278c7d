import type { Got } from "../../core/result.ts";
import type { Extractor } from "../../documents/extractor.ts";
import { isExtractable } from "../../documents/formats.ts";
import { type Unit, unitsOf } from "../../documents/units.ts";
import { mediaOf, type WorkspaceFile } from "./workspace.ts";

/** A file's text, in units that each fit into a tool's result. */
export type Reader = (file: WorkspaceFile) => Promise<Got<readonly Unit[]>>;

/** Even at six bytes of JSON for each character, this many stay below the limit of a result. */
const piece = /.{1,8000}/gsu;

export function readerOf(extractor: Extractor, signal: AbortSignal): Reader {
  const known = new WeakMap<WorkspaceFile, ReturnType<Reader>>();

  const read: Reader = async (file) => {
    if (!isExtractable(file.format)) return { fault: `no text can be extracted from ${file.format} files.` };

    const extraction = await extractor.extract(mediaOf(file), signal);
    if ("fault" in extraction) return extraction;

    return { value: unitsOf(extraction.value, file.bytes).flatMap((unit) => piecesOf(unit, file.pointer)) };
  };

  return (file) => {
    const units = known.get(file) ?? read(file);
    known.set(file, units);

    return units;
  };
}

function piecesOf(unit: Unit, pointer: string | undefined): Unit[] {
  // A citation names a place in the slot, not in the file that was made from a part of it.
  const below = "json_pointer" in unit.locator ? unit.locator.json_pointer : "";
  const locator = pointer === undefined ? unit.locator : { json_pointer: pointer + below };

  return (unit.text.match(piece) ?? [""]).map((text) => ({ locator, text }));
}
