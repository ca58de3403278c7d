// A small shell parser: it splits a line into simple commands, subshells and substitutions.

import { ProvisoError } from "../../core/error.ts";

/** One simple command, with its quotes removed. Expansions stay as they were written. */
export interface SimpleCommand {
  readonly words: string[];
  /** The targets of `>`, `>>` and similar redirections. */
  readonly outputs: string[];
  /** The sources of `<`. */
  readonly inputs: string[];
  /** The text of its here-documents. */
  readonly heredocs: string[];
  /** The operators and newlines between it and the command before, such as `&&`. */
  readonly follows: string;
}

/** A nested list is a subshell or a substitution. */
export type ShellScript = (SimpleCommand | ShellScript)[];

interface Heredoc {
  readonly end: string;
  readonly into: string[];
  /** Whether substitutions in the text run, which they do unless the delimiter is quoted. */
  readonly expands: boolean;
}

export const maxShellDepth = 50;
const redirection = /\d{0,2}(<<<|<<-?|&>>?|>[>|&]?|<[>&]?)[ \t]*/y;
const escapedText = /'((?:[^'\\]+|\\.)*)'?/sy;

export const shellKeywords = /^([{!]|if|then|elif|else|while|until|do)$/;

/**
 * Splits a command line as a shell would, in one pass. Bad syntax is no error: it returns what it could read.
 */
export function parseShell(text: string, depth = 0): ShellScript {
  return new ShellParser(text).script("", depth);
}

class ShellParser {
  readonly #text: string;
  #at = 0;
  #heredocs: Heredoc[] = [];
  /** Between `((` and `))`, `<<` is a shift. */
  #inArithmetic = false;

  constructor(text: string) {
    this.#text = text;
  }

  script(closer: string, depth: number): ShellScript {
    if (depth > maxShellDepth) {
      throw new ProvisoError(
        "HOOK_INPUT_INVALID",
        `The command nests over ${maxShellDepth} levels deep. Split it.`,
      );
    }

    const script: ShellScript = [];
    const wasInArithmetic = this.#inArithmetic;
    let openCases = 0;
    let follows = "";
    this.#inArithmetic ||= closer === ")" && this.#peek() === "(";

    while (this.#at < this.#text.length) {
      const simple = this.#simple(script, closer, depth, follows);
      if (simple.words.length + simple.outputs.length + simple.inputs.length > 0) script.push(simple);

      const first = simple.words.find((word) => !shellKeywords.test(word));
      openCases += Number(first === "case") - Number(first === "esac");

      const stop = this.#text[this.#at++];
      follows = stop === "(" ? "" : `${simple.words.length > 0 ? "" : follows}${stop}`;

      const endsPattern = stop === ")" && openCases > 0;
      if (stop === closer && !endsPattern) break;
      if (stop === "(") script.push(this.script(")", depth + 1));
      if (stop === "\n") this.#readHeredocs(script, depth);
    }

    this.#inArithmetic = wasInArithmetic;
    return script;
  }

  #simple(script: ShellScript, closer: string, depth: number, follows: string): SimpleCommand {
    const simple: SimpleCommand = { words: [], outputs: [], inputs: [], heredocs: [], follows };

    for (let next = this.#peek(); next !== "" && next !== closer; next = this.#peek()) {
      redirection.lastIndex = this.#at;
      const operator = redirection.exec(this.#text)?.[1];

      if (operator) {
        const start = redirection.lastIndex;
        this.#at = start;
        const word = this.#word(script, closer, depth);
        this.#redirect(simple, operator, word, word.length === this.#at - start);
      } else if (";&|()\n".includes(next)) break;
      else if (" \t\r".includes(next)) this.#at++;
      else if (this.#text.startsWith("\\\n", this.#at)) this.#at += 2;
      else if (next === "#") this.#until("\n");
      else simple.words.push(this.#word(script, closer, depth));
    }

    return simple;
  }

  #redirect(
    { outputs, inputs, heredocs }: SimpleCommand,
    operator: string,
    word: string,
    isBare: boolean,
  ): void {
    if (this.#inArithmetic && operator === "<<") return;

    if (operator === "<<<") heredocs.push(word);
    else if (operator.startsWith("<<")) this.#heredocs.push({ end: word, into: heredocs, expands: isBare });
    else if (operator === "<" && word) inputs.push(word);
    else if (operator.includes(">") && !(operator === ">&" && /^(\d+|-)$/.test(word)) && word)
      outputs.push(word);
  }

  #word(script: ShellScript, closer: string, depth: number): string {
    let word = "";
    let quoted = false;

    for (let next = this.#peek(); next !== ""; next = this.#peek()) {
      if (!quoted && (next === closer || " \t\r\n;&|()<>".includes(next))) break;
      this.#at++;

      if (next === '"') quoted = !quoted;
      else if (next === "\\") word += this.#escaped(quoted);
      else if (next === "'" && !quoted) {
        word += this.#until("'");
        this.#at++;
      } else if (next === "$" && this.#peek() === "'" && !quoted) word += this.#escapedText();
      else word += this.#substitutes(next, script, depth) ? "$(...)" : next;
    }

    return word;
  }

  /** Reads the substitution that `sign` opens, if it opens one. */
  #substitutes(sign: string, script: ShellScript, depth: number): boolean {
    if (sign !== "`" && !(sign === "$" && this.#peek() === "(")) return false;

    if (sign === "$") this.#at++;
    script.push(this.script(sign === "`" ? "`" : ")", depth + 1));

    return true;
  }

  /** `$'...'`, in which a quote can be escaped. */
  #escapedText(): string {
    escapedText.lastIndex = this.#at;
    const [whole = "", text = ""] = escapedText.exec(this.#text) ?? [];
    this.#at += whole.length;

    return text.replace(/\\([nt'"\\])/g, (_, sign: string) => ({ n: "\n", t: "\t" })[sign] ?? sign);
  }

  #escaped(quoted: boolean): string {
    const next = this.#text.charAt(this.#at++);
    if (next === "\n") return "";

    return quoted && !'"\\$`'.includes(next) ? `\\${next}` : next;
  }

  #readHeredocs(script: ShellScript, depth: number): void {
    for (const { end, into, expands } of this.#heredocs.splice(0)) {
      const lines: string[] = [];

      while (this.#at < this.#text.length) {
        const line = this.#until("\n");
        this.#at++;
        if (line.trim() === end) break;
        lines.push(line);
      }

      const text = lines.join("\n");
      into.push(expands ? new ShellParser(text).#withoutSubstitutions(script, depth) : text);
    }
  }

  /**
   * Moves a here-document's substitutions into `script`. Leaving them in the text too would double the work
   * at each level.
   */
  #withoutSubstitutions(script: ShellScript, depth: number): string {
    let text = "";

    while (this.#at < this.#text.length) {
      const next = this.#text.charAt(this.#at++);

      if (next === "\\") text += this.#peek() === '"' ? next : this.#escaped(true);
      else text += this.#substitutes(next, script, depth) ? "$(...)" : next;
    }

    return text;
  }

  #until(stop: string): string {
    const start = this.#at;
    const found = this.#text.indexOf(stop, start);
    this.#at = found === -1 ? this.#text.length : found;

    return this.#text.slice(start, this.#at);
  }

  #peek(): string {
    return this.#text.charAt(this.#at);
  }
}
