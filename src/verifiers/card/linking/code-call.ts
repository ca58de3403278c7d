// Links a step or check that runs code, and loads its source.

import { formatList } from "../../../core/words.ts";
import { quote } from "../../../workflow/nearest.ts";
import { identifier } from "../schema/names.ts";
import type { CodeCallSpec } from "../schema/verifier.ts";
import { findFileIndex } from "../stored-file.ts";
import type { CodeCall } from "../verifier.ts";
import type { CardLocation } from "./location.ts";
import type { PathScope } from "./outline.ts";
import { linkPaths } from "./paths.ts";

type Source = CodeCallSpec["source"];

export function linkCodeCall(
  spec: CodeCallSpec,
  scope: PathScope,
  location: CardLocation,
): CodeCall | undefined {
  const { runtime = "python", entrypoint } = spec;

  if (runtime === "javascript" && location.isWyrd)
    location.in("runtime").refuse("shape", describeDialectNeeded("JavaScript"));
  if (!spec.runtime && /\.[cm]?js$/.test(spec.source.file ?? "")) {
    location.in("source").refuse("code_source", "This file would be run as Python. Add runtime: javascript.");
  }
  if (!identifier.test(entrypoint)) {
    location
      .in("entrypoint")
      .refuse("code_entrypoint", `${quote(entrypoint)} is not the name of a function.`);
  }

  const inputs = linkPaths(spec.inputs, scope, location.in("inputs"));
  const source = resolveSource(spec.source, location.in("source"));
  if (source?.trim() === "") return location.in("source").refuse("code_source", "The source is empty.");

  return source === undefined ? undefined : { kind: "code", runtime, source, entrypoint, inputs };
}

export function describeDialectNeeded(what: string): string {
  return `${what} is not part of wyrd/v1. Set apiVersion: proviso/v1.`;
}

function resolveSource(source: Source, location: CardLocation): string | undefined {
  if (Object.keys(source).length !== 1)
    return location.refuse("shape", "Give exactly one of inline, file and artifact.");
  if (source.artifact) return readArtifactSource(source.artifact, location.in("artifact"));
  if (source.file === undefined) return source.inline;

  return location.isWyrd
    ? location.in("file").refuse("shape", describeDialectNeeded("A source in a file"))
    : location.in("file").read(source.file, "code_source");
}

function readArtifactSource(
  { card, path }: NonNullable<Source["artifact"]>,
  location: CardLocation,
): string | undefined {
  const artifact = location
    .in("card")
    .open("Artifact", card, { wrongKind: "code_source", missing: "unknown_reference" });
  if (!artifact) return undefined;

  const { files } = artifact.card.spec;
  const index = findFileIndex(files, path);
  const file = files[index];

  return file === undefined
    ? location
        .in("path")
        .refuse("code_source", `Set path to one of the artifact's files: ${formatList(files.map(quote))}.`)
    : artifact.location.in("files", index).read(file, "code_source");
}
