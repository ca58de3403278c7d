/** One fault that `audit` found: its place and its cause. */
export interface AuditFinding {
  readonly journal: string | null;
  /** The event's number in its journal. */
  readonly seq: number | null;
  /** The line, when an export was checked. */
  readonly line?: number;
  readonly cause: FindingCause;
  readonly message: string;
}

export type FindingCause =
  | "unreadable"
  | "altered"
  | "missing"
  | "duplicate"
  | "reordered"
  | "foreign"
  | "chain"
  | "head"
  | "unpinned"
  | "orphan"
  | "outcome"
  | "evidence"
  | "signature"
  | "unreleased"
  | "blob"
  | "index";
