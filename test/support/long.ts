import { inject } from "vitest";

/** Set by `npm run test:long`, which runs the larger sizes and the checks that a test can fail. */
export const isLong = inject("isLong");
