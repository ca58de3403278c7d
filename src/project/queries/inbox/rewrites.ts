// The part of the inbox that lists refused force-pushes and deletions.
import { readProject } from "../../../engine/project-reader.ts";
import { computeRewriteId, listWaitingRewrites } from "../../../journal/rewrites.ts";
import type { Store } from "../../../store/store.ts";
import type { InboxItem } from "./views.ts";

export async function listRewriteItems(store: Store): Promise<InboxItem[]> {
  const waiting = listWaitingRewrites((await readProject(store)).rewrites, Date.now());
  if (waiting.length === 0) return [];

  // The store leaves out other tenants' runs.
  const entries = await store.runs({ among: waiting.map(({ run }) => run) });

  return waiting.flatMap(({ run, rewrite, seq, at }): InboxItem[] => {
    const workflow = entries.find((entry) => entry.run === run)?.workflow;
    const id = computeRewriteId(rewrite);
    if (workflow === undefined) return [];

    return [
      {
        id: `${id}-${seq}`,
        run,
        workflow,
        since: at,
        step: rewrite.ref,
        visit: 0,
        for: "rewrite",
        rewrite: { id, ...rewrite },
      },
    ];
  });
}
