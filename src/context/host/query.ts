import { randomUUID } from "node:crypto";
import type { Retrieve } from "../host.ts";
import { auditFrames, type FrameAudit, findOverrun } from "../protocol/audit.ts";
import { frameKinds } from "../protocol/frame.ts";
import type { ContextQuery, HandshakeAck } from "../protocol/messages.ts";
import { findMissingConsent } from "./consent.ts";
import { describeError } from "./exchange.ts";
import { formatNotice, type ProviderRegistry, undeclaredReason } from "./registry.ts";
import type { ProviderSession, RequestOutcome } from "./session.ts";
import type { ProviderConfig } from "./source.ts";

/** One provider's answer to one query, after its frames were audited. */
export interface ProviderAnswer extends FrameAudit {
  readonly provider: string;
  /** Whether the provider could not be queried, or its whole answer was discarded. */
  readonly failed: boolean;
  readonly truncated: boolean;
  readonly rejected: number;
  readonly notices: readonly string[];
}

export async function queryProvider(
  registry: ProviderRegistry,
  id: string,
  request: Retrieve,
  signal?: AbortSignal,
): Promise<ProviderAnswer> {
  const session = registry.sessions.get(id);
  if (!session) return createFailedAnswer(id, undeclaredReason);

  const query = buildQuery(request);
  let outcome = await sendQuery(registry, session, query, signal);

  if (
    "reply" in outcome &&
    outcome.reply.type === "error" &&
    outcome.reply.code === "unsupported_representation"
  ) {
    outcome = await sendQuery(registry, session, { ...query, representation_preferences: ["full"] }, signal);
  }

  if ("fault" in outcome) return createFailedAnswer(id, outcome.fault);
  if ("instead" in outcome) return createFailedAnswer(id, outcome.instead);

  const { reply } = outcome;
  if (reply.type === "error") return createFailedAnswer(id, describeError(reply, session.source));

  const { frames = [], truncated = false } = reply.type === "frames" ? reply.result : {};

  return auditAnswer(session.source, frames, truncated, query);
}

function buildQuery({ goal, maxTokens, maxFrames, kinds }: Retrieve): ContextQuery {
  const text = goal.toWellFormed();

  return {
    goal: text,
    query_text: text,
    max_frames: maxFrames,
    max_tokens: maxTokens,
    ...(kinds?.length ? { kinds: [...kinds] } : {}),
  };
}

function sendQuery(
  { consents }: ProviderRegistry,
  session: ProviderSession,
  query: ContextQuery,
  signal?: AbortSignal,
): Promise<RequestOutcome<string>> {
  return session.ask<string>(async (ack) => {
    const kinds = query.kinds && filterDeclaredKinds(query.kinds, ack);
    if (kinds?.length === 0) return { instead: "was skipped, since it serves none of the kinds asked for" };

    const refusal = await findMissingConsent(session.source, ack, consents);
    if (refusal) return { instead: refusal };

    const id = ack.capabilities.correlation ? randomUUID() : undefined;

    return { send: { type: "query", id, query: { ...query, kinds } } };
  }, signal);
}

/**
 * Keeps only the kinds that the provider declares, so that a retry after `unsupported_kind` is never
 * needed.
 */
function filterDeclaredKinds(kinds: readonly string[], { capabilities }: HandshakeAck): string[] {
  const declared = capabilities.query.kinds;

  return frameKinds.filter(
    (kind) => kinds.includes(kind) && (declared.length === 0 || declared.includes(kind)),
  );
}

function auditAnswer(
  { id, quote }: ProviderConfig,
  frames: readonly unknown[],
  truncated: boolean,
  query: ContextQuery,
): ProviderAnswer {
  const overrun = findOverrun(frames, query);
  if (overrun)
    return createFailedAnswer(
      id,
      `went over the budget with ${overrun}, so its answer was dropped`,
      frames.length,
    );

  const { offers, rejections } = auditFrames(id, frames, query);
  const notices = rejections.map((one) => {
    const frame = one.id ? `the frame "${quote(one.id)}"` : "a frame";

    return formatNotice(id, `sent ${frame}, which was dropped: ${quote(one.fault)}`);
  });

  return { provider: id, failed: false, truncated, offers, rejections, rejected: rejections.length, notices };
}

function createFailedAnswer(provider: string, fault: string, rejected = 0): ProviderAnswer {
  const notices = [formatNotice(provider, fault)];

  return { provider, failed: true, truncated: false, offers: [], rejections: [], rejected, notices };
}
