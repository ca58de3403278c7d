import { text as readText } from "node:stream/consumers";
import { asObject, asText } from "../../agents/events.ts";
import { ProvisoError } from "../../core/error.ts";
import { type JsonObject, parseJson } from "../../core/json.ts";
import { findAttempt, selectRun } from "../runs/select.ts";
import type { Workspace } from "../workspace.ts";
import type { TranscriptEntry, TranscriptView } from "./views.ts";

const pageSize = 50;
const maxTextLength = 10_000;

/** Reads the transcript of an agent's attempt, one page at a time. */
export async function getTranscript(
  ws: Workspace,
  run: string,
  id: string,
  offset = 0,
): Promise<TranscriptView> {
  const { store, state, project } = await selectRun(ws, { run });
  const attempt = findAttempt(state, id);
  const digest = attempt?.observation?.attached?.transcript;
  const pieces = digest && (await store.blobs.read(digest));
  if (!pieces) {
    const loss = digest && project.redacted.has(digest) ? "It was redacted." : "Run `proviso audit`.";
    const advice = digest ? loss : "An agent's attempt has one once it has ended.";
    throw new ProvisoError("ATTEMPT_NOT_FOUND", `Run ${run} holds no transcript of that attempt. ${advice}`);
  }

  const lines = (await readText(pieces)).split("\n").filter((line) => line !== "");
  const end = offset + pageSize;

  return {
    total: lines.length,
    entries: lines.slice(offset, end).map((line, place) => parseTranscriptEntry(line, offset + place)),
    next: end < lines.length ? end : null,
  };
}

export function parseTranscriptEntry(line: string, index: number): TranscriptEntry {
  const event = asObject(parseJson(line));
  const reply = findReplyText(event);
  const entry = (kind: TranscriptEntry["kind"], title: string, text: string): TranscriptEntry => ({
    index,
    kind,
    title: title.slice(0, 200),
    text: text.slice(0, maxTextLength),
    cut: Math.max(text.length - maxTextLength, 0),
  });

  if (event.type === "prompt") return entry("prompt", `Prompt to ${asText(event.agent)}`, asText(event.text));
  if (event.type === "omitted") return entry("event", "Events left out of the record", line);

  return reply ? entry("reply", "Agent", reply) : entry("event", formatTitle(event), line);
}

/**
 * The agent's reply, in the format of a model API, ACP, Codex or Claude Code. Empty unless the message is all
 * text.
 */
function findReplyText(event: JsonObject): string {
  const item = asObject(event.item);
  const blocks = listContentBlocks(event);

  if (event.type === "text" || event.sessionUpdate === "agent_message_chunk") return asText(event.text);
  if (item.type === "agent_message") return asText(item.text);

  return event.type === "assistant" && blocks.every(({ type }) => type === "text")
    ? blocks.map(({ text }) => asText(text)).join("\n")
    : "";
}

function formatTitle(event: JsonObject): string {
  const item = asObject(event.item);
  const names = [
    event.type ?? event.sessionUpdate ?? event.method,
    event.subtype ?? event.title ?? item.command ?? item.type,
    ...listContentBlocks(event).map(({ name, type }) => name ?? type),
  ];

  return names.map(asText).filter(Boolean).join(" · ") || "Event";
}

function listContentBlocks({ message }: JsonObject): readonly JsonObject[] {
  const { content } = asObject(message);

  return Array.isArray(content) ? content.map(asObject) : [];
}
