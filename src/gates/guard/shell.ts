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
  readonly written: WrittenCommand;
}

export type TextSpan = readonly [start: number, end: number];

/** A text that was parsed, shared by all of its commands. */
export interface ShellSource {
  readonly text: string;
  /** The parts that belong to no command, such as comments. */
  readonly comments: TextSpan[];
  /** Set if a quote, bracket or here-document is left open, or if output goes where the parser cannot follow. */
  isUnclear: boolean;
}

/** Where a command is in its source. */
export interface WrittenCommand {
  readonly source: ShellSource;
  readonly start: number;
  readonly words: WrittenWord[];
  readonly heredocs: TextSpan[];
  /** Whether it is inside a substitution. */
  readonly isCaptured: boolean;
}

export interface WrittenWord {
  /** The word with its quotes, and without its substitutions. */
  readonly spans: readonly TextSpan[];
  /** Whether it has a `{` outside quotes, which Bash may expand. */
  readonly hasBraces: boolean;
}

/** A nested list is a subshell or a substitution. */
export type ShellScript = (SimpleCommand | ShellScript)[];

interface Heredoc {
  readonly end: string;
  readonly into: SimpleCommand;
  /** Whether substitutions in the text run, which they do unless the delimiter is quoted. */
  readonly expands: boolean;
}

export const maxShellDepth = 50;
const redirection = /\d{0,2}(<<<|<<-?|&>>?|>[>|&]?|<[>&]?)[ \t]*/y;
const escapedText = /'((?:[^'\\]+|\\.)*)'?/sy;

/** Stands in a word for the output of a substitution. */
export const substituted = "$(...)";

/** Whether a command with these operators before it reads the output of the command before. */
export function followsPipe(follows: string): boolean {
  return /(^|[^|])\|&?\n*$/.test(follows);
}

export const shellKeywords = /^([{!]|if|then|elif|else|while|until|do)$/;

/**
 * Splits a command line as a shell would, in one pass. Bad syntax is no error: it returns what it could read.
 */
export function parseShell(text: string, depth = 0): ShellScript {
  return new ShellParser(text).script("", depth);
}

class ShellParser {
  readonly #text: string;
  readonly #source: ShellSource;
  #at = 0;
  #openSubstitutions = 0;
  #heredocs: Heredoc[] = [];
  /** Between `((` and `))`, `<<` is a shift. */
  #inArithmetic = false;

  constructor(text: string) {
    this.#text = text;
    this.#source = { text, comments: [], isUnclear: false };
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
    let isClosed = closer === "";
    this.#inArithmetic ||= closer === ")" && this.#peek() === "(";

    while (this.#at < this.#text.length) {
      const simple = this.#simple(script, closer, depth, follows);
      if (simple.words.length + simple.outputs.length + simple.inputs.length > 0) script.push(simple);

      const first = simple.words.find((word) => !shellKeywords.test(word));
      openCases += Number(first === "case") - Number(first === "esac");

      const stop = this.#text[this.#at++];
      if (stop === "(" && (this.#text[this.#at - 2] === ">" || followsPipe(follows)))
        this.#source.isUnclear = true;
      follows = stop === "(" ? "" : `${simple.words.length > 0 ? "" : follows}${stop}`;

      const endsPattern = stop === ")" && openCases > 0;
      if (stop === closer && !endsPattern) {
        isClosed = true;
        break;
      }
      if (stop === "(") script.push(this.script(")", depth + 1));
      if (stop === "\n") this.#readHeredocs(script, depth);
    }

    this.#source.isUnclear ||= !isClosed;
    this.#inArithmetic = wasInArithmetic;
    return script;
  }

  #simple(script: ShellScript, closer: string, depth: number, follows: string): SimpleCommand {
    while (this.#peek() === " " || this.#peek() === "\t") this.#at++;

    const isCaptured = this.#openSubstitutions > 0;
    const written: WrittenCommand = {
      source: this.#source,
      start: this.#at,
      words: [],
      heredocs: [],
      isCaptured,
    };
    const simple: SimpleCommand = { words: [], outputs: [], inputs: [], heredocs: [], follows, written };

    for (let next = this.#peek(); next !== "" && next !== closer; next = this.#peek()) {
      redirection.lastIndex = this.#at;
      const operator = this.#opensProcess() ? undefined : redirection.exec(this.#text)?.[1];

      if (operator) {
        const start = redirection.lastIndex;
        this.#at = start;
        const { word, spans } = this.#word(script, closer, depth);
        if (operator === "<<<") written.heredocs.push(...spans);
        this.#redirect(simple, operator, word, word.length === this.#at - start);
      } else if (";&|()\n".includes(next)) break;
      else if (" \t\r".includes(next)) this.#at++;
      else if (this.#text.startsWith("\\\n", this.#at)) this.#at += 2;
      else if (next === "#") this.#source.comments.push([this.#at, this.#at + this.#until("\n").length]);
      else {
        const { word, ...place } = this.#word(script, closer, depth);
        simple.words.push(word);
        written.words.push(place);
      }
    }

    return simple;
  }

  #redirect(simple: SimpleCommand, operator: string, word: string, isBare: boolean): void {
    const { outputs, inputs, heredocs } = simple;
    if (this.#inArithmetic && operator === "<<") return;

    if (operator === "<<<") heredocs.push(word);
    else if (operator.startsWith("<<")) this.#heredocs.push({ end: word, into: simple, expands: isBare });
    else if (operator === "<" && word) inputs.push(word);
    else if (operator.includes(">") && !(operator === ">&" && /^(\d+|-)$/.test(word)) && word)
      outputs.push(word);
  }

  #word(script: ShellScript, closer: string, depth: number): WrittenWord & { word: string } {
    const spans: TextSpan[] = [];
    let start = this.#at;
    let word = "";
    let quoted = false;
    let hasBraces = false;

    for (let next = this.#peek(); next !== ""; next = this.#peek()) {
      const opensProcess = !quoted && this.#opensProcess();
      if (!quoted && !opensProcess && (next === closer || " \t\r\n;&|()<>".includes(next))) break;
      const at = this.#at++;

      if (next === '"') quoted = !quoted;
      else if (next === "\\") word += this.#escaped(quoted);
      else if (next === "'" && !quoted) {
        word += this.#until("'");
        this.#source.isUnclear ||= this.#at++ === this.#text.length;
      } else if (next === "$" && this.#peek() === "'" && !quoted) word += this.#escapedText();
      else if (this.#substitutes(opensProcess ? "$" : next, script, depth)) {
        word += substituted;
        spans.push([start, at]);
        start = this.#at;
      } else {
        word += next;
        hasBraces ||= next === "{" && !quoted;
      }
    }

    this.#source.isUnclear ||= quoted;
    return { word, spans: [...spans, [start, this.#at]], hasBraces };
  }

  #opensProcess(): boolean {
    return this.#text.startsWith("<(", this.#at);
  }

  /** Reads the substitution that `sign` opens, if it opens one. */
  #substitutes(sign: string, script: ShellScript, depth: number): boolean {
    if (sign !== "`" && !(sign === "$" && this.#peek() === "(")) return false;

    if (sign === "$") this.#at++;
    this.#openSubstitutions++;
    script.push(this.script(sign === "`" ? "`" : ")", depth + 1));
    this.#openSubstitutions--;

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
      const start = this.#at;
      let isClosed = false;

      while (!isClosed && this.#at < this.#text.length) {
        const line = this.#until("\n");
        this.#at++;
        isClosed = line.trim() === end;
        if (!isClosed) lines.push(line);
      }

      const text = lines.join("\n");
      this.#source.isUnclear ||= !isClosed;
      into.written.heredocs.push([start, start + text.length]);
      into.heredocs.push(expands ? new ShellParser(text).#withoutSubstitutions(script, depth) : text);
    }
  }

  /**
   * Moves a here-document's substitutions into `script`. Leaving them in the text too would double the work
   * at each level.
   */
  #withoutSubstitutions(script: ShellScript, depth: number): string {
    let text = "";
    let start = 0;

    while (this.#at < this.#text.length) {
      const at = this.#at;
      const next = this.#text.charAt(this.#at++);

      if (next === "\\") text += this.#peek() === '"' ? next : this.#escaped(true);
      else if (this.#substitutes(next, script, depth)) {
        text += substituted;
        this.#source.comments.push([start, at]);
        start = this.#at;
      } else text += next;
    }

    this.#source.comments.push([start, this.#at]);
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
