import type { Fallible } from "../core/result.ts";

/** A file cannot be read. The message is written for the user. */
export class UnreadableDocumentError extends Error {}

/**
 * Turns an error into a fault. An unexpected error comes from a parser, so it is reported as a damaged file.
 */
export async function catchUnreadable<T>(format: string, read: () => T | Promise<T>): Promise<Fallible<T>> {
  try {
    return { value: await read() };
  } catch (error) {
    if (error instanceof UnreadableDocumentError) return { fault: error.message };

    const detail = (error instanceof Error ? error.message : String(error)).slice(0, 200).toWellFormed();

    return { fault: `the file is damaged, or is not ${format} (${detail})` };
  }
}
