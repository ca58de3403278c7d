// Collects what sandboxed code prints, and shortens its error messages.

import { die } from "../../../process/worker-child.ts";
import { limits } from "../limits.ts";

export interface Printer {
  print(text: string): void;
  output(): string;
}

/** Keeps the start of what one job prints. Ends the process if the job prints too much. */
export function createPrinter(): Printer {
  let kept = "";
  let printed = 0;

  return {
    print(text) {
      printed += text.length;
      if (printed > limits.printedCharacters) die("the code printed more than 1 MiB");
      if (kept.length <= limits.keptOutputBytes) kept += text;
    },

    output() {
      const note = "\n[the rest of the output is cut]";

      return Buffer.byteLength(kept) <= limits.keptOutputBytes
        ? kept
        : truncateToBytes(kept, limits.keptOutputBytes - note.length) + note;
    },
  };
}

/** Truncates text to a size in UTF-8, without splitting a character. */
export function truncateToBytes(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

export function createCodeFault(message: string, line?: number): { fault: string } {
  const short = message.length > 500 ? `${truncateToBytes(message, 500)}…` : message;

  return { fault: line === undefined ? short : `${short} (line ${line})` };
}
