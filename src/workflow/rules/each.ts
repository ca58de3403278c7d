import {
  type Diagnostic,
  type DocumentPath,
  type LocatedStep,
  listStrings,
  parseBind,
  parseItemSource,
} from "../document.ts";
import { quote } from "../nearest.ts";
import type { EachDocument } from "../schema.ts";
import { placeholderStart } from "../template.ts";
import { parsePath } from "../value-path.ts";
import { findEntryError } from "./binds.ts";
import { areSameOrNested, type IndexedWorkflow } from "./rule.ts";
import { checkTemplatePaths, findPathError } from "./templates.ts";

/** Checks where each `each` takes its items from: a list, a value, a list file or globs. */
export function* checkEach(workflow: IndexedWorkflow): Generator<Diagnostic> {
  for (const located of workflow.steps) {
    if (located.step.each) yield* checkItemSource(located.step.each, located, workflow);
  }
}

function* checkItemSource(
  each: EachDocument,
  located: LocatedStep,
  workflow: IndexedWorkflow,
): Generator<Diagnostic> {
  const at = [...located.at, "each", "in"];
  const source = parseItemSource(each);

  if (source.kind === "files") return yield* checkItemFiles(each, at, workflow);

  if (source.kind === "list") {
    for (const item of listStrings(source.items, at).filter(({ text }) => text.includes(placeholderStart))) {
      yield { at: item.at, message: "An item is not a template. Use the value where the step uses item." };
    }
    return;
  }

  const error =
    source.kind === "file"
      ? findListFileError(source.path, workflow)
      : findValueError(source.path, located, workflow);
  if (error) yield { at, message: `${quote(source.path)} ${error}` };
}

function findValueError(path: string, located: LocatedStep, workflow: IndexedWorkflow): string | undefined {
  const parsed = parsePath(path);
  if (parsed?.root !== "input" && parsed?.root !== "output") {
    return "is no list. Write inputs.NAME or steps.ID.output.";
  }

  const unknown = findPathError(path, workflow, {});
  if (unknown) return `${unknown} For a file, start with ./`;

  const read = parsed.root === "output" ? workflow.byId.get(parsed.step) : undefined;
  return read && areSameOrNested(read, located)
    ? "is this step's own output. Name an earlier step."
    : undefined;
}

function findListFileError(path: string, { byId }: IndexedWorkflow): string | undefined {
  if (path.includes(placeholderStart))
    return "mixes a template with text. Write one value path, or a file's path.";
  if (/[*?]/.test(path)) return "is a glob. To go over files, write {files: GLOB}.";

  const step = /^steps\.([\w-]+)/.exec(path)?.[1];
  if (step !== undefined && byId.has(step)) return `is no value. Write steps.${step}.output.`;

  return findEntryError({ kind: "path", text: path });
}

function* checkItemFiles(
  each: EachDocument,
  path: DocumentPath,
  workflow: IndexedWorkflow,
): Generator<Diagnostic> {
  const entries = listStrings(each.in, path);

  if (entries.every(({ text }) => parseBind(text).kind === "exclude")) {
    yield { at: path, message: "files has only exclusions. Add the files to go over." };
  }

  for (const { text, at } of entries) {
    const bind = parseBind(text);
    const namesFiles = bind.kind !== "input" && bind.kind !== "step";
    const error = namesFiles ? findEntryError(bind) : "names no files. Write a path, a folder or a glob.";

    if (error) yield { at, message: `${quote(text)} ${error}` };
    yield* checkTemplatePaths([{ text, at }], workflow, {
      item: "has no value while the items are being listed.",
    });
  }
}
