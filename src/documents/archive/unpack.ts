import type { Fallible } from "../../core/result.ts";
import type { Media } from "../media.ts";
import { findFormatMismatch } from "../sniff.ts";
import { catchUnreadable } from "../unreadable.ts";
import type { ArchiveEntry } from "./entries.ts";

/** Unpacks an archive's regular files into memory. Links are left out, and inner archives stay packed. */
export async function unpack(media: Media): Promise<Fallible<readonly ArchiveEntry[]>> {
  if (media.format !== "zip" && media.format !== "tar_gz") return { fault: `${media.format} is no archive` };

  const fault = findFormatMismatch(media);
  if (fault !== undefined) return { fault };

  const read = media.format === "zip" ? (await import("./zip.ts")).unzip : (await import("./tar.ts")).untar;

  return catchUnreadable(media.format, () => read(media.bytes));
}
