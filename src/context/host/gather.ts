import type { Retrieve } from "../host.ts";
import { byRank, pack, shareOf } from "../protocol/pack.ts";
import { queryProvider } from "./query.ts";
import type { Registry } from "./registry.ts";
import { frameNotice, type Gathered } from "./retrieval.ts";

/** Asks all providers at once. A share does not depend on who answers, so a failure changes no other's frames. */
export async function gather(registry: Registry, request: Retrieve, signal?: AbortSignal): Promise<Gathered> {
  const ids = [...new Set(request.from)];

  const answers = await Promise.all(
    ids.map((id, index) => {
      const maxTokens = shareOf(request.maxTokens, ids.length, index);

      return queryProvider(registry, id, { ...request, maxTokens }, signal);
    }),
  );

  const { admitted, dropped } = pack(answers.flatMap(({ offers }) => offers).sort(byRank), request);
  const notices = dropped.map((frame) => frameNotice(registry, frame, "was dropped to fit the budget"));

  return { frames: admitted, answers, surplus: dropped, notices };
}
