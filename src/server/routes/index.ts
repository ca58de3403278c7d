import type { Route } from "../route.ts";

/** Every route of the API. */
export const routes: readonly Route[] = [];
