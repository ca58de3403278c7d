import { checkTextSize } from "./limits.ts";

const decoder = new TextDecoder("utf-8", { fatal: true });

/** The source, less its byte order mark. */
export function textOf(bytes: Uint8Array): string {
  checkTextSize(bytes.length);

  return decoder.decode(bytes);
}

/** A final line break ends the last line and starts no other. */
export function linesOf(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  if (lines.at(-1) === "") lines.pop();

  return lines;
}
