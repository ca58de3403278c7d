import type { HeldFrame } from "../../journal/frames.ts";
import { compareBytes, compareIdentities, toIdentityKey } from "./identity.ts";

const entities: Readonly<Record<string, string>> = { "&": "&amp;", '"': "&quot;", "<": "&lt;", ">": "&gt;" };

/** Renders frames as text for a prompt. The same frames always give the same bytes, whatever their order. */
export function composeFrames(frames: readonly HeldFrame[]): string {
  const blocks = new Map<string, string>();
  const sorted = frames.toSorted(
    (a, b) => compareIdentities(a, b) || compareBytes(renderFrame(a), renderFrame(b)),
  );

  for (const frame of sorted) {
    const key = toIdentityKey(frame);
    if (!blocks.has(key)) blocks.set(key, renderFrame(frame));
  }

  return [...blocks.values()].join("");
}

function renderFrame({ provider_id, frame_id, kind, cite, content }: HeldFrame): string {
  const attributes = Object.entries({ provider: provider_id, id: frame_id, kind, cite })
    .map(([name, value]) => `${name}="${value.replace(/[&"<>\r\n]/g, (sign) => entities[sign] ?? " ")}"`)
    .join(" ");

  return `<frame ${attributes}>\n${content.replace(/<(?=\/?frame)/gi, "<\\")}\n</frame>\n`;
}
