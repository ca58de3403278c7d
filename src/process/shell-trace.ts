// Makes bash report which commands of a shell string it began and where one failed.
// The report goes through a pipe, never a file, since a sourced line may hold a secret.

import { StringDecoder } from "node:string_decoder";

/** Above the descriptors that scripts use by convention. */
export const traceDescriptor = 19;

/** `failure` costs nothing until a command fails. `commands` also reports each command as it begins. */
export type TraceLevel = "failure" | "commands";

export interface ShellTrace {
  /** How often each command began before the failure, by its unexpanded text. */
  readonly begun: ReadonlyMap<string, number>;
  /** The commands that began right after one that had not exited 0. */
  readonly begunAfterFailure: ReadonlySet<string>;
  /** The command that `-e` stopped at, with the exit code of each stage of its pipeline. */
  readonly failure: { readonly command: string; readonly codes: readonly number[] } | undefined;
}

/** Passing `$_` last keeps its value, and the redirection keeps the trap out of `set -x`. */
function trap(event: "ERR" | "DEBUG", codes: string): string {
  const fields = `"$-" "$BASH_SUBSHELL" "${codes}" "$BASH_COMMAND" "$_"`;

  return `trap '{ printf "${event}:%s:%s:%s:%s\\0%.0s" ${fields} >&${traceDescriptor} || :; } 2>&-' ${event}`;
}

/** The traps share the script's first line, so that bash's line numbers stay true. */
export function withTraps(script: string, level: TraceLevel): string {
  const onFailure = trap("ERR", "$? ${PIPESTATUS[*]}");

  return level === "failure"
    ? `${onFailure}; ${script}`
    : `set -ET; ${onFailure}; ${trap("DEBUG", "$?")}; ${script}`;
}

/** Builds a trace from the bytes that the traps write. */
export class TraceReader implements ShellTrace {
  readonly begun = new Map<string, number>();
  readonly begunAfterFailure = new Set<string>();
  failure: ShellTrace["failure"];

  readonly #decoder = new StringDecoder();
  #unfinished = "";
  #previous: string | undefined;
  #isInTrap = false;

  push(bytes: Uint8Array): void {
    const records = (this.#unfinished + this.#decoder.write(bytes)).split("\0");

    this.#unfinished = records.pop() ?? "";
    for (const record of records) this.#read(record);
  }

  #read(record: string): void {
    if (this.failure) return;

    const [event, options = "", depth, codes = "", ...rest] = record.split(":");
    const command = rest.join(":");
    // Without `-e`, as after `set +e`, the script deals with failures itself.
    const isStrict = options.includes("e");

    if (event === "ERR") {
      if (isStrict) this.failure = { command, codes: parseStages(codes) };
      return;
    }

    // A trap's own commands are reported under the text of the command or subshell that set it off.
    this.#isInTrap =
      command.startsWith("( ") || (command === this.#previous && (this.#isInTrap || codes !== "0"));
    this.#previous = command;
    if (this.#isInTrap) return;

    this.begun.set(command, (this.begun.get(command) ?? 0) + 1);
    if (isStrict && depth === "0" && codes !== "0") this.begunAfterFailure.add(command);
  }
}

/** From `$?` and `$PIPESTATUS`. After `[[` or `((`, the latter is still that of the command before. */
function parseStages(codes: string): number[] {
  const [code = 1, ...stages] = (codes.match(/\d+/g) ?? []).map(Number);

  return stages.findLast((stage) => stage !== 0) === code ? stages : [code];
}
