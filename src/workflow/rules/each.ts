import { type Fault, type Place, type PlacedStep, parseBind, sourceOf, textsIn } from "../document.ts";
import { quote } from "../nearest.ts";
import type { EachDocument } from "../schema.ts";
import { opening } from "../template.ts";
import { parsePath } from "../value-path.ts";
import { entryComplaint } from "./binds.ts";
import { type Outline, overlap } from "./rule.ts";
import { pathComplaint, unreadable } from "./templates.ts";

/** Checks where each `each` takes its items from: a list, a value, a list file or globs. */
export function* eachFaults(outline: Outline): Generator<Fault> {
  for (const placed of outline.steps) {
    if (placed.step.each) yield* sourceFaults(placed.step.each, placed, outline);
  }
}

function* sourceFaults(each: EachDocument, placed: PlacedStep, outline: Outline): Generator<Fault> {
  const at = [...placed.at, "each", "in"];
  const source = sourceOf(each);

  if (source.kind === "files") return yield* fileFaults(each, at, outline);

  if (source.kind === "list") {
    for (const item of textsIn(source.items, at).filter(({ text }) => text.includes(opening))) {
      yield { at: item.at, message: "An item is not a template. Use the value where the step uses item." };
    }
    return;
  }

  const complaint =
    source.kind === "file"
      ? listFileComplaint(source.path, outline)
      : valueComplaint(source.path, placed, outline);
  if (complaint) yield { at, message: `${quote(source.path)} ${complaint}` };
}

function valueComplaint(path: string, placed: PlacedStep, outline: Outline): string | undefined {
  const parsed = parsePath(path);
  if (parsed?.root !== "input" && parsed?.root !== "output") {
    return "is no list. Write inputs.NAME or steps.ID.output.";
  }

  const unknown = pathComplaint(path, outline, {});
  if (unknown) return `${unknown} For a file, start with ./`;

  const read = parsed.root === "output" ? outline.byId.get(parsed.step) : undefined;
  return read && overlap(read, placed) ? "is this step's own output. Name an earlier step." : undefined;
}

function listFileComplaint(path: string, { byId }: Outline): string | undefined {
  if (path.includes(opening)) return "mixes a template with text. Write one value path, or a file's path.";
  if (/[*?]/.test(path)) return "is a glob. To go over files, write {files: GLOB}.";

  const step = /^steps\.([\w-]+)/.exec(path)?.[1];
  if (step !== undefined && byId.has(step)) return `is no value. Write steps.${step}.output.`;

  return entryComplaint({ kind: "path", text: path });
}

function* fileFaults(each: EachDocument, place: Place, outline: Outline): Generator<Fault> {
  const entries = textsIn(each.in, place);

  if (entries.every(({ text }) => parseBind(text).kind === "exclude")) {
    yield { at: place, message: "files has only exclusions. Add the files to go over." };
  }

  for (const { text, at } of entries) {
    const bind = parseBind(text);
    const namesFiles = bind.kind !== "input" && bind.kind !== "step";
    const complaint = namesFiles ? entryComplaint(bind) : "names no files. Write a path, a folder or a glob.";

    if (complaint) yield { at, message: `${quote(text)} ${complaint}` };
    yield* unreadable([{ text, at }], outline, { item: "has no value while the items are being listed." });
  }
}
