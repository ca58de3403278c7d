import { readFile, stat } from "node:fs/promises";
import { digestOf } from "../../core/digest.ts";
import { type Finding, failed, passed, skipped } from "./finding.ts";
import type { Trial } from "./trial.ts";

const largestFile = 64 * 1024 * 1024;

const mostLinks = 64;

export async function provenanceConsistency(trial: Trial): Promise<Finding> {
  const links = (await trial.probed()).frames
    .flatMap(({ provenance = [] }) => provenance)
    .filter(({ uri, digest }) => uri?.startsWith("file://") && digest !== undefined);
  let compared = 0;

  for (const { uri = "", range, digest } of links.slice(0, mostLinks)) {
    const file = await bytesAt(uri).catch(() => undefined);
    const bytes = file && (range === undefined ? file : linesIn(file, range));
    if (!bytes) continue;

    if (digestOf(bytes) !== digest) {
      return failed(
        `${trial.target.source.quote(`${uri} ${range ?? ""}`)} does not hash to the digest given`,
      );
    }
    compared += 1;
  }

  return compared > 0
    ? passed("the cited bytes hash to their digests")
    : skipped("the probe found no frame that cites a readable file");
}

async function bytesAt(uri: string): Promise<Buffer | undefined> {
  const stats = await stat(new URL(uri));

  return stats.isFile() && stats.size <= largestFile ? readFile(new URL(uri)) : undefined;
}

/** `L3` or `L3-9`, with their line endings. `undefined` for a range of another form. */
function linesIn(file: Buffer, range: string): Buffer | undefined {
  const [, first, last = first] = /^L(\d+)(?:-(\d+))?$/.exec(range) ?? [];

  return first === undefined
    ? undefined
    : file.subarray(endOfLine(file, Number(first) - 1), endOfLine(file, Number(last)));
}

function endOfLine(file: Buffer, line: number): number {
  let end = 0;
  for (let seen = 0; seen < line && end < file.length; seen += 1)
    end = file.indexOf("\n", end) + 1 || file.length;

  return end;
}
