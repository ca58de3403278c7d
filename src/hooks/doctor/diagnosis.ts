import { errorMessage, ProvisoError } from "../../core/error.ts";

export type DoctorArea = "workflow" | "store" | "git" | "hooks" | "agents" | "notify";

/** What one of `doctor`'s checks found. `failed` means that something does not work, or is not guarded. */
export type Diagnosis =
  | { readonly status: "passed"; readonly message: string }
  | { readonly status: "warning" | "failed"; readonly message: string; readonly fix: string };

export function passed(message: string): Diagnosis {
  return { status: "passed", message };
}

export function warning(message: string, fix: string): Diagnosis {
  return { status: "warning", message, fix };
}

export function failed(message: string, fix: string): Diagnosis {
  return { status: "failed", message, fix };
}

/** Turns an error into a finding. proviso's own errors say what happened, and then what to do. */
export function diagnoseError(error: unknown, otherFix: string): Diagnosis {
  const text = errorMessage(error);
  const end = error instanceof ProvisoError ? text.search(/\. [A-Z`]/) : -1;

  return end === -1 ? failed(text, otherFix) : failed(text.slice(0, end + 1), text.slice(end + 2));
}
