import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { request } from "../../api/client.ts";

/** Fetched once and never refreshed, not even by an invalidation: what is on show changes only when asked. */
export function usePinned<T>(
  url: string,
  read: (response: Response) => Promise<T>,
  load = 0,
): UseQueryResult<T> {
  return useQuery({
    queryKey: ["pinned", url, load],
    queryFn: async ({ signal }) => read(await request(url, { signal })),
    staleTime: "static",
    // An address that names digests always has the same answer. Any other is forgotten with its page.
    gcTime: url.includes("?") ? 300_000 : 0,
    retry: false,
  });
}
