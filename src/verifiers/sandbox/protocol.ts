// The messages between proviso and a sandbox process. Values cross as JSON text.

/** The interpreter that a sandbox process loads. */

export type Runtime = "python" | "javascript";

export interface FunctionCallJob {
  readonly kind: "call";
  readonly source: string;
  readonly entrypoint: string;
  readonly args: string;
}

export interface SnippetJob {
  readonly kind: "snippet";
  readonly source: string;
  /** A scratch folder that holds `inputs` and `work`. */
  readonly folder: string;
}

export type SandboxJob = FunctionCallJob | SnippetJob;

export interface SandboxOutput {
  /** A call's result as JSON, or the repr of a snippet's. */
  readonly text: string;
  readonly truncated: boolean;
  readonly output: string;
}

export type SandboxReply = { readonly value: SandboxOutput } | { readonly fault: string };
