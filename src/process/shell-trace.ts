// Makes bash report which commands of a shell string it began and where one failed.
// The report goes through a pipe, never a file, since a sourced line may hold a secret.

import { StringDecoder } from "node:string_decoder";
import { brokenPipe } from "./exit.ts";

/** Above the descriptors that scripts use by convention. */
export const traceDescriptor = 19;

export interface Redirections {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
}

/** `failure` costs nothing until a command fails. Otherwise each command is reported, and these redirections are checked. */
export type TraceLevel = "failure" | Redirections;

export interface ShellTrace {
  /** How often each command began before the failure, by its unexpanded text. */
  readonly begun: ReadonlyMap<string, number>;
  /** The commands that began right after one that had not exited 0, each with those that it came after. */
  readonly begunAfterFailure: ReadonlyMap<string, ReadonlySet<string>>;
  /** The last stages of pipelines that succeeded while an earlier stage failed, with the codes of all stages. */
  readonly failedUpstream: ReadonlyMap<string, readonly number[]>;
  /** The commands that failed while one of the checked redirections could not be opened. */
  readonly unopened: ReadonlySet<string>;
  /** Whether the script was ended because a broken pipe would have chosen its next command. */
  readonly wasStopped: boolean;
  /** The command that `-e` stopped at, with the exit code of each stage of its pipeline. */
  readonly failure: { readonly command: string; readonly codes: readonly number[] } | undefined;
}

/** Passing `$_` last keeps its value. */
function report(event: "ERR" | "DEBUG" | "STOP" | "UNOPENED", codes = "$_proviso_codes"): string {
  const fields = `"\${SHELLOPTS//:/ }" "$BASH_SUBSHELL" "${codes}" "$BASH_COMMAND" "$_"`;

  return `printf "${event}:%s:%s:%s:%s\\0%.0s" ${fields} >&${traceDescriptor} || :`;
}

/** The redirection keeps the trap out of `set -x`. */
function trap(event: "ERR" | "DEBUG", commands: readonly string[]): string {
  return `trap '{ ${commands.join("; ")}; } 2>/dev/null' ${event}`;
}

function assign(name: string, value: string): string {
  return `printf -v ${name} "%s%.0s" "${value}" "$_"`;
}

const exitCodes = "$? ${PIPESTATUS[*]}";

/** Ends the script before it acts on a pipeline that reads as false only because its reader stopped early. */
const stopAtBrokenPipe = [
  "if [[ $- == *e* && -o pipefail",
  "&& ( $_proviso_codes == *141 || $_proviso_codes == *141*[!0-9]0",
  '|| ${_proviso_last-} == *"grep -"*q* && ${_proviso_codes#* } == *[1-9]*[!0-9]0 )',
  // In another trap the command stays the same, and after `[[` or `((` the codes may be older.
  '&& $BASH_COMMAND != "${_proviso_last-}" && ${_proviso_last-} != "[["* && ${_proviso_last-} != "(("*',
  // `|| true` and `|| code=$?` deal with the failure.
  '&& ( $_proviso_codes == "0 "* || $BASH_COMMAND != true && $BASH_COMMAND != :',
  '&& $BASH_COMMAND != *"\\$?"* && $BASH_COMMAND != *PIPESTATUS* ) ]]',
  `; then ${report("STOP")}; trap - DEBUG; exit ${brokenPipe}; fi`,
].join(" ");

/** After a failure, reports whether a redirection cannot be opened. A name that needs a command or a glob is left out. */
function checkRedirections({ inputs, outputs }: Redirections): string[] {
  const quote = (words: readonly string[]): string[] =>
    words
      .filter((word) => !/["'`\\()*?[\n]|^\/dev\/|^\d+$|^-$/.test(word))
      .map((word) => `"${word.replace(/^~\//, "$HOME/")}"`);
  const faults = [
    ...quote(inputs).map((path) => `! -r ${path}`),
    ...quote(outputs).map((path) => `! -w ${path} || -d ${path}`),
  ];
  if (faults.length === 0) return [];

  return [`if [[ $_proviso_codes != "0 "* && ( ${faults.join(" || ")} ) ]]; then ${report("UNOPENED")}; fi`];
}

/** The traps share the script's first line, so that bash's line numbers stay true. */
export function withTraps(script: string, level: TraceLevel): string {
  // Without this option, which bash has had since 4.4, `-e` is off inside `$(...)`.
  const always = `shopt -s inherit_errexit 2>&- || :; ${trap("ERR", [report("ERR", exitCodes)])}`;
  if (level === "failure") return `${always}; ${script}`;

  const beforeCommand = trap("DEBUG", [
    assign("_proviso_codes", exitCodes),
    ...checkRedirections(level),
    report("DEBUG"),
    stopAtBrokenPipe,
    assign("_proviso_last", "$BASH_COMMAND"),
  ]);
  // `-T` would also hand the script's own RETURN trap down to each function that it calls.
  const options = /\bRETURN\b/.test(script) ? "-E" : "-ET";

  // The EXIT trap has the last command's result reported too.
  return `set ${options}; ${always}; trap '{ :; } 2>&-' EXIT; ${beforeCommand}; ${script}`;
}

/** Builds a trace from the bytes that the traps write. */
export class TraceReader implements ShellTrace {
  readonly begun = new Map<string, number>();
  readonly begunAfterFailure = new Map<string, Set<string>>();
  readonly failedUpstream = new Map<string, readonly number[]>();
  readonly unopened = new Set<string>();
  wasStopped = false;
  failure: ShellTrace["failure"];

  readonly #decoder = new StringDecoder();
  #unfinished = "";
  #previous = "";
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
    const isStrict = options.includes("errexit");

    if (event === "ERR") {
      if (isStrict) this.failure = { command, codes: parseStages(codes) };
      return;
    }

    if (event === "STOP") this.wasStopped = true;
    if (event === "UNOPENED") this.unopened.add(this.#previous);
    if (event !== "DEBUG") return;

    const previous = this.#previous;
    const [code, ...stages] = parseCodes(codes);
    if (options.includes("pipefail") && stages.at(-1) === 0 && stages.some(Boolean))
      this.failedUpstream.set(previous, stages);

    // A trap's own commands are reported under the text of the command or subshell that set it off.
    this.#isInTrap = command.startsWith("( ") || (command === previous && (this.#isInTrap || code !== 0));
    this.#previous = command;
    if (this.#isInTrap) return;

    this.begun.set(command, (this.begun.get(command) ?? 0) + 1);
    if (isStrict && depth === "0" && code !== 0)
      this.begunAfterFailure.set(command, (this.begunAfterFailure.get(command) ?? new Set()).add(previous));
  }
}

function parseCodes(codes: string): number[] {
  return (codes.match(/\d+/g) ?? []).map(Number);
}

/** From `$?` and `$PIPESTATUS`. After `[[` or `((`, the latter is still that of the command before. */
function parseStages(codes: string): number[] {
  const [code = 1, ...stages] = parseCodes(codes);

  return stages.findLast((stage) => stage !== 0) === code ? stages : [code];
}
