import type { Got } from "../core/result.ts";

/** Why a file cannot be read, in words for the person who gave it. */
export class UnreadableDocumentError extends Error {}

/** Any other error comes from a parser that met bytes which it did not expect. */
export async function catchUnreadable<T>(format: string, read: () => T | Promise<T>): Promise<Got<T>> {
  try {
    return { value: await read() };
  } catch (error) {
    if (error instanceof UnreadableDocumentError) return { fault: error.message };

    const detail = (error instanceof Error ? error.message : String(error)).slice(0, 200).toWellFormed();

    return { fault: `the file is damaged, or is not ${format} (${detail})` };
  }
}
