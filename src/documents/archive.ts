import type { Got } from "../core/result.ts";
import type { Entry } from "./inflation.ts";
import type { Media } from "./media.ts";
import { formatFault } from "./sniff.ts";
import { attempt } from "./unreadable.ts";

/** The regular files of an archive, in memory. Links are left out, and inner archives stay packed. */
export async function unpack(media: Media): Promise<Got<readonly Entry[]>> {
  if (media.format !== "zip" && media.format !== "tar_gz") return { fault: `${media.format} is no archive` };

  const fault = formatFault(media);
  if (fault !== undefined) return { fault };

  const read = media.format === "zip" ? (await import("./zip.ts")).unzip : (await import("./tar.ts")).untar;

  return attempt(media.format, () => read(media.bytes));
}
