import type { Retrieve } from "../host.ts";
import { compareOffers, computeTokenShare, packFrames } from "../protocol/pack.ts";
import { queryProvider } from "./query.ts";
import type { ProviderRegistry } from "./registry.ts";
import { formatFrameNotice, type GatheredFrames } from "./retrieval.ts";

/**
 * Queries all providers in parallel. Each one's share of the budget is fixed in advance, so one failing
 * does not change the frames of another.
 */
export async function gatherFrames(
  registry: ProviderRegistry,
  request: Retrieve,
  signal?: AbortSignal,
): Promise<GatheredFrames> {
  const ids = [...new Set(request.from)];

  const answers = await Promise.all(
    ids.map((id, index) => {
      const maxTokens = computeTokenShare(request.maxTokens, ids.length, index);

      return queryProvider(registry, id, { ...request, maxTokens }, signal);
    }),
  );

  const { admitted, dropped } = packFrames(
    answers.flatMap(({ offers }) => offers).sort(compareOffers),
    request,
  );
  const notices = dropped.map((frame) => formatFrameNotice(registry, frame, "was dropped to fit the budget"));

  return { frames: admitted, answers, surplus: dropped, notices };
}
