import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { request } from "../../api/client.ts";

/** Fetches once and never refreshes, even on invalidation. To fetch again, pass a new value of `load`. */
export function useFetchOnce<T>(
  url: string,
  read: (response: Response) => Promise<T>,
  load = 0,
): UseQueryResult<T> {
  return useQuery({
    queryKey: ["pinned", url, load],
    queryFn: async ({ signal }) => read(await request(url, { signal })),
    staleTime: "static",
    // A URL that names digests always has the same answer, so it is cached. Others are dropped with the page.
    gcTime: /[?&]\w+=sha256/.test(url) ? 300_000 : 0,
    retry: false,
  });
}
