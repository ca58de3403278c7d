import type { HeldFrame } from "../../journal/frames.ts";
import { compareBytes, compareIdentities, keyOfIdentity } from "./identity.ts";

const entities: Readonly<Record<string, string>> = { "&": "&amp;", '"': "&quot;", "<": "&lt;", ">": "&gt;" };

/** The same frames give the same bytes, in whatever order they came. */
export function compose(frames: readonly HeldFrame[]): string {
  const blocks = new Map<string, string>();
  const sorted = frames.toSorted((a, b) => compareIdentities(a, b) || compareBytes(blockOf(a), blockOf(b)));

  for (const frame of sorted) {
    const key = keyOfIdentity(frame);
    if (!blocks.has(key)) blocks.set(key, blockOf(frame));
  }

  return [...blocks.values()].join("");
}

function blockOf({ provider_id, frame_id, kind, cite, content }: HeldFrame): string {
  const attributes = Object.entries({ provider: provider_id, id: frame_id, kind, cite })
    .map(([name, value]) => `${name}="${value.replace(/[&"<>\r\n]/g, (sign) => entities[sign] ?? " ")}"`)
    .join(" ");

  return `<frame ${attributes}>\n${content.replace(/<(?=\/?frame)/gi, "<\\")}\n</frame>\n`;
}
