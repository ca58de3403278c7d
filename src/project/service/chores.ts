import type { Chore } from "./service.ts";

/** All that a server does unasked. */
export const chores: readonly Chore[] = [];
