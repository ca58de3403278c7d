import { ProvisoError } from "../../core/error.ts";

/** One simple command, with its quotes removed. Expansions stay as they were written. */
export interface Simple {
  readonly words: string[];
  /** The targets of `>` and its kin. */
  readonly outputs: string[];
  /** The text of its here-documents. */
  readonly fed: string[];
}

/** A nested list is a subshell or a substitution. */
export type Script = (Simple | Script)[];

interface Heredoc {
  readonly end: string;
  readonly into: string[];
}

export const maxDepth = 50;
const redirection = /\d{0,2}(<<<|<<-?|&>>?|>[>|&]?|<[>&]?)[ \t]*/y;

/** Splits a command line as a shell would, in one pass. It runs nothing, and takes what it can from bad syntax. */
export function parseShell(text: string, depth = 0): Script {
  return new Reader(text).script("", depth);
}

class Reader {
  readonly #text: string;
  #at = 0;
  #heredocs: Heredoc[] = [];

  constructor(text: string) {
    this.#text = text;
  }

  script(closer: string, depth: number): Script {
    if (depth > maxDepth) {
      throw new ProvisoError(
        "HOOK_INPUT_INVALID",
        `The command nests over ${maxDepth} levels deep. Split it.`,
      );
    }

    const script: Script = [];

    while (this.#at < this.#text.length) {
      const simple = this.#simple(script, closer, depth);
      if (simple.words.length + simple.outputs.length > 0) script.push(simple);

      const stop = this.#text[this.#at++];
      if (stop === closer) break;
      if (stop === "(") script.push(this.script(")", depth + 1));
      if (stop === "\n") this.#readHeredocs();
    }

    return script;
  }

  #simple(script: Script, closer: string, depth: number): Simple {
    const simple: Simple = { words: [], outputs: [], fed: [] };

    for (let next = this.#peek(); next !== "" && next !== closer; next = this.#peek()) {
      redirection.lastIndex = this.#at;
      const operator = redirection.exec(this.#text)?.[1];

      if (operator) {
        this.#at = redirection.lastIndex;
        this.#redirect(simple, operator, this.#word(script, closer, depth));
      } else if (";&|()\n".includes(next)) break;
      else if (" \t\r".includes(next)) this.#at++;
      else if (this.#text.startsWith("\\\n", this.#at)) this.#at += 2;
      else if (next === "#") this.#until("\n");
      else simple.words.push(this.#word(script, closer, depth));
    }

    return simple;
  }

  #redirect({ outputs, fed }: Simple, operator: string, word: string): void {
    if (operator === "<<<") fed.push(word);
    else if (operator.startsWith("<<")) this.#heredocs.push({ end: word, into: fed });
    else if (operator.includes(">") && !(operator === ">&" && /^(\d+|-)$/.test(word)) && word)
      outputs.push(word);
  }

  #word(script: Script, closer: string, depth: number): string {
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
      } else if (next === "`" || (next === "$" && this.#peek() === "(")) {
        if (next === "$") this.#at++;
        script.push(this.script(next === "`" ? "`" : ")", depth + 1));
        word += "$(...)";
      } else word += next;
    }

    return word;
  }

  #escaped(quoted: boolean): string {
    const next = this.#text.charAt(this.#at++);
    if (next === "\n") return "";

    return quoted && !'"\\$`'.includes(next) ? `\\${next}` : next;
  }

  #readHeredocs(): void {
    for (const { end, into } of this.#heredocs.splice(0)) {
      const lines: string[] = [];

      while (this.#at < this.#text.length) {
        const line = this.#until("\n");
        this.#at++;
        if (line.trim() === end) break;
        lines.push(line);
      }

      into.push(lines.join("\n"));
    }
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
