import { randomUUID } from "node:crypto";
import type { Retrieve } from "../host.ts";
import { type Audit, audit, overrunOf } from "../protocol/audit.ts";
import { frameKinds } from "../protocol/frame.ts";
import type { HandshakeAck, Query } from "../protocol/messages.ts";
import { consentFault } from "./consent.ts";
import { describeError } from "./exchange.ts";
import { notice, type Registry, undeclared } from "./registry.ts";
import type { Outcome, Session } from "./session.ts";
import type { Source } from "./source.ts";

/** What one provider gave for one query. */
export interface Answer extends Audit {
  readonly provider: string;
  /** It could not be asked, or its whole answer was discarded. */
  readonly failed: boolean;
  readonly truncated: boolean;
  readonly rejected: number;
  readonly notices: readonly string[];
}

export async function queryProvider(
  registry: Registry,
  id: string,
  request: Retrieve,
  signal?: AbortSignal,
): Promise<Answer> {
  const session = registry.sessions.get(id);
  if (!session) return failure(id, undeclared);

  const query = queryOf(request);
  let outcome = await send(registry, session, query, signal);

  if (
    "reply" in outcome &&
    outcome.reply.type === "error" &&
    outcome.reply.code === "unsupported_representation"
  ) {
    outcome = await send(registry, session, { ...query, representation_preferences: ["full"] }, signal);
  }

  if ("fault" in outcome) return failure(id, outcome.fault);
  if ("instead" in outcome) return failure(id, outcome.instead);

  const { reply } = outcome;
  if (reply.type === "error") return failure(id, describeError(reply, session.source));

  const { frames = [], truncated = false } = reply.type === "frames" ? reply.result : {};

  return answerOf(session.source, frames, truncated, query);
}

function queryOf({ goal, maxTokens, maxFrames, kinds }: Retrieve): Query {
  const text = goal.toWellFormed();

  return {
    goal: text,
    query_text: text,
    max_frames: maxFrames,
    max_tokens: maxTokens,
    ...(kinds?.length ? { kinds: [...kinds] } : {}),
  };
}

function send(
  { consents }: Registry,
  session: Session,
  query: Query,
  signal?: AbortSignal,
): Promise<Outcome<string>> {
  return session.ask<string>(async (ack) => {
    const kinds = query.kinds && narrowed(query.kinds, ack);
    if (kinds?.length === 0) return { instead: "was skipped, since it serves none of the kinds asked for" };

    const refusal = await consentFault(session.source, ack, consents);
    if (refusal) return { instead: refusal };

    const id = ack.capabilities.correlation ? randomUUID() : undefined;

    return { send: { type: "query", id, query: { ...query, kinds } } };
  }, signal);
}

/** Narrowed before it is sent, so that `unsupported_kind` leaves nothing to try. */
function narrowed(kinds: readonly string[], { capabilities }: HandshakeAck): string[] {
  const declared = capabilities.query.kinds;

  return frameKinds.filter(
    (kind) => kinds.includes(kind) && (declared.length === 0 || declared.includes(kind)),
  );
}

function answerOf(
  { id, quote }: Source,
  frames: readonly unknown[],
  truncated: boolean,
  query: Query,
): Answer {
  const overrun = overrunOf(frames, query);
  if (overrun)
    return failure(id, `went over the budget with ${overrun}, so its answer was dropped`, frames.length);

  const { offers, rejections } = audit(id, frames, query);
  const notices = rejections.map((one) => {
    const frame = one.id ? `the frame "${quote(one.id)}"` : "a frame";

    return notice(id, `sent ${frame}, which was dropped: ${quote(one.fault)}`);
  });

  return { provider: id, failed: false, truncated, offers, rejections, rejected: rejections.length, notices };
}

function failure(provider: string, fault: string, rejected = 0): Answer {
  const notices = [notice(provider, fault)];

  return { provider, failed: true, truncated: false, offers: [], rejections: [], rejected, notices };
}
