import { readFile, stat } from "node:fs/promises";
import { computeDigest } from "../../core/digest.ts";
import { type ConformanceResult, failed, passed, skipped } from "./finding.ts";
import type { ProviderTester } from "./trial.ts";

const maxFileBytes = 64 * 1024 * 1024;

const maxLinks = 64;

/** Checks that the local files which frames cite hash to the digests that the frames give. */
export async function checkProvenance(tester: ProviderTester): Promise<ConformanceResult> {
  const links = (await tester.getProbeResult()).frames
    .flatMap(({ provenance = [] }) => provenance)
    .filter(({ uri, digest }) => uri?.startsWith("file://") && digest !== undefined);
  let compared = 0;

  for (const { uri = "", range, digest } of links.slice(0, maxLinks)) {
    const file = await readCitedFile(uri).catch(() => undefined);
    const bytes = file && (range === undefined ? file : sliceLines(file, range));
    if (!bytes) continue;

    if (computeDigest(bytes) !== digest) {
      return failed(
        `${tester.target.source.quote(`${uri} ${range ?? ""}`)} does not hash to the digest given`,
      );
    }
    compared += 1;
  }

  return compared > 0
    ? passed("the cited bytes hash to their digests")
    : skipped("the probe found no frame that cites a readable file");
}

async function readCitedFile(uri: string): Promise<Buffer | undefined> {
  const stats = await stat(new URL(uri));

  return stats.isFile() && stats.size <= maxFileBytes ? readFile(new URL(uri)) : undefined;
}

/**
 * The bytes of a range such as `L3` or `L3-9`, with line endings. Returns `undefined` for any other form of
 * range.
 */
function sliceLines(file: Buffer, range: string): Buffer | undefined {
  const [, first, last = first] = /^L(\d+)(?:-(\d+))?$/.exec(range) ?? [];

  return first === undefined
    ? undefined
    : file.subarray(findLineEnd(file, Number(first) - 1), findLineEnd(file, Number(last)));
}

function findLineEnd(file: Buffer, line: number): number {
  let end = 0;
  for (let seen = 0; seen < line && end < file.length; seen += 1)
    end = file.indexOf("\n", end) + 1 || file.length;

  return end;
}
