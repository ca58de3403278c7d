// Links a step or check that runs code, and loads its source.

import { listed } from "../../../core/words.ts";
import { quote } from "../../../workflow/nearest.ts";
import { identifier } from "../schema/names.ts";
import type { CodeCallSpec } from "../schema/verifier.ts";
import { findFileIndex } from "../stored-file.ts";
import type { CodeCall } from "../verifier.ts";
import type { PathScope } from "./outline.ts";
import { linkPaths } from "./paths.ts";
import type { CardLocation } from "./site.ts";

type Source = CodeCallSpec["source"];

export function linkCodeCall(
  spec: CodeCallSpec,
  reader: PathScope,
  site: CardLocation,
): CodeCall | undefined {
  const { runtime = "python", entrypoint } = spec;

  if (runtime === "javascript" && site.isWyrd)
    site.in("runtime").refuse("shape", describeDialectNeeded("JavaScript"));
  if (!spec.runtime && /\.[cm]?js$/.test(spec.source.file ?? "")) {
    site.in("source").refuse("code_source", "This file would be run as Python. Add runtime: javascript.");
  }
  if (!identifier.test(entrypoint)) {
    site.in("entrypoint").refuse("code_entrypoint", `${quote(entrypoint)} is not the name of a function.`);
  }

  const inputs = linkPaths(spec.inputs, reader, site.in("inputs"));
  const source = resolveSource(spec.source, site.in("source"));
  if (source?.trim() === "") return site.in("source").refuse("code_source", "The source is empty.");

  return source === undefined ? undefined : { kind: "code", runtime, source, entrypoint, inputs };
}

export function describeDialectNeeded(what: string): string {
  return `${what} is not part of wyrd/v1. Set apiVersion: proviso/v1.`;
}

function resolveSource(source: Source, site: CardLocation): string | undefined {
  if (Object.keys(source).length !== 1)
    return site.refuse("shape", "Give exactly one of inline, file and artifact.");
  if (source.artifact) return readArtifactSource(source.artifact, site.in("artifact"));
  if (source.file === undefined) return source.inline;

  return site.isWyrd
    ? site.in("file").refuse("shape", describeDialectNeeded("A source in a file"))
    : site.in("file").read(source.file, "code_source");
}

function readArtifactSource(
  { card, path }: NonNullable<Source["artifact"]>,
  site: CardLocation,
): string | undefined {
  const artifact = site
    .in("card")
    .open("Artifact", card, { wrongKind: "code_source", missing: "unknown_reference" });
  if (!artifact) return undefined;

  const { files } = artifact.card.spec;
  const index = findFileIndex(files, path);
  const file = files[index];

  return file === undefined
    ? site
        .in("path")
        .refuse("code_source", `Set path to one of the artifact's files: ${listed(files.map(quote))}.`)
    : artifact.site.in("files", index).read(file, "code_source");
}
