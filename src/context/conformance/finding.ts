/** The result of one conformance check. */
export interface ConformanceResult {
  readonly status: "passed" | "failed" | "skipped";
  readonly reason: string;
}

export const passed = (reason: string): ConformanceResult => ({ status: "passed", reason });

export const failed = (reason: string): ConformanceResult => ({ status: "failed", reason });

export const skipped = (reason: string): ConformanceResult => ({ status: "skipped", reason });
