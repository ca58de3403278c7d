// What the file of an operation says about it. The table in ../operations.ts gives its name and who may call it.
import type * as z from "zod";
import type { ForegroundOptions } from "../commands/drive.ts";
import type { RunQuery } from "../queries/find-run.ts";
import type { Infer } from "../view-parts.ts";
import type { Workspace } from "../workspace.ts";

export type AnyInput = Readonly<Record<string, unknown>>;

export interface Operation<Input = AnyInput, Output = unknown> {
  /** For an agent, if the row's summary does not say enough. */
  readonly description?: string;
  /** Flags and query strings give every member as text, so take a number with `count`. */
  readonly input: z.ZodObject;
  /** The members of the input that a library method and a generated command take by position. */
  readonly operands?: readonly string[];
  /** The members of the input that only a person may give, so that an MCP tool does not take them. */
  readonly personOnly?: readonly string[];
  /** The schema of the JSON that it answers with, or the media type of its bytes. */
  readonly output: z.ZodType | string;
  /** Members of the input fill the `{names}`. The others go in the query of a GET, or the body of a POST. */
  readonly route?: `${"GET" | "POST"} /${string}`;
  /** The route's status, if not 200. */
  readonly status?: number;
  /** What the first operand names. A client that was given no run asks the server for the newest that has it. */
  readonly findsRunBy?: RunQuery["for"];
  /**
   * Set if it needs the run's files, so that a server passes it to the runner that has them. One that `records`
   * is not tried again when no answer comes, and the server resumes the run after it.
   */
  readonly relay?: "repeatable" | "records";
  /** A caller in the same process may add a `signal` and `onProgress` to the input. */
  perform(ws: Workspace, input: Input & ForegroundOptions): Promise<Output>;
  /** The answer when the runner is silent. Without it `perform` is tried here, where it is refused any file. */
  performWithoutRunner?(ws: Workspace, input: Input, runner: string): Promise<NoInfer<Output>>;
  /** The lines that a generated command prints. Without it, the command prints the JSON. */
  format?(view: NoInfer<Output>): readonly string[];
}

/** Carries an operation's types alone, so that the library's declarations do not drag in those of the store. */
export interface OperationTypes<Input, Output, Operands> {
  readonly types?: { readonly input: Input; readonly output: Output; readonly operands: Operands };
}

/** Infers an operation's types, and checks that `perform` gives what `output` describes. */
export function defineOperation<
  Schema extends z.ZodObject,
  View extends z.ZodType | string,
  Output extends View extends z.ZodType ? Infer<View> : unknown,
  const Operands extends readonly (keyof z.infer<Schema> & string)[] = [],
>(
  operation: Operation<Infer<Schema>, Output> & { input: Schema; output: View; operands?: Operands },
): OperationTypes<Infer<Schema>, Output, Operands> {
  return operation as OperationTypes<Infer<Schema>, Output, Operands>;
}
