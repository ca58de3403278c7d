export interface Finding {
  readonly status: "passed" | "failed" | "skipped";
  readonly reason: string;
}

export const passed = (reason: string): Finding => ({ status: "passed", reason });

export const failed = (reason: string): Finding => ({ status: "failed", reason });

export const skipped = (reason: string): Finding => ({ status: "skipped", reason });
