// Reads the examples out of the manual's pages, and runs them as a reader would.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Scratch } from "./project.ts";

export const repositoryRoot = join(import.meta.dirname, "../..");

interface CodeBlock {
  language: string;
  /** From a fence that opens with `yaml file=proviso.yaml`: the name that the reader saves it under. */
  file: string | undefined;
  text: string;
}

/** A command of a `console` block, and the lines below it. */
export interface Exchange {
  command: string;
  output: string;
}

/** `page` is relative to the repository, here and below. */
export function readPage(page: string): string {
  return readFileSync(join(repositoryRoot, page), "utf8");
}

function parseCodeBlocks(page: string): CodeBlock[] {
  const fences = readPage(page).matchAll(/^```(\w+)(?: file=(\S+))?\n(.*?)^```/gms);

  return Array.from(fences, ([, language = "", file, text = ""]) => ({ language, file, text }));
}

/** The text of each of the page's code blocks in that language. */
export function codeBlocks(page: string, language: string): string[] {
  return parseCodeBlocks(page)
    .filter((block) => block.language === language)
    .map(({ text }) => text);
}

/** The files that the page asks the reader to save, by name. Of two with one name, the later wins. */
export function savedFiles(page: string): Record<string, string> {
  return Object.fromEntries(parseCodeBlocks(page).flatMap(({ file, text }) => (file ? [[file, text]] : [])));
}

/**
 * Goes through a page from the top in one shell: saves each block that names a file, and types each
 * command of a `console` block. `printed` equals `shown` if the page tells the truth.
 *
 * Ids, digests, times, durations and the reader's name may differ, and a line of `...` stands for any lines.
 * `adapt` rewrites the page's files and commands, for example to point them at a test's own server.
 */
export async function followPage(
  project: Pick<Scratch, "exec">,
  page: string,
  adapt = (text: string): string => text,
): Promise<{ shown: Exchange[]; printed: Exchange[] }> {
  const shown: Exchange[] = [];
  const script = ["exec 2>&1"];

  for (const { language, file, text } of parseCodeBlocks(page)) {
    if (file) script.push(`mkdir -p "$(dirname ${file})"; cat > ${file} <<'END'\n${adapt(text)}END`);
    if (language !== "console") continue;

    for (const exchange of text.split(/^\$ /m).slice(1)) {
      const [command = "", ...lines] = exchange.split("\n");
      shown.push({ command, output: lines.join("\n").trimEnd() });

      // A NUL ends each output. The exit status is put back for a following `echo $?`.
      script.push(adapt(command), `status=$?; printf '\\0'; (exit $status)`);
    }
  }

  const outputs = (await project.exec(["bash", "-c", script.join("\n")])).stdout.split("\0");
  const printed = shown.map((exchange, index) => {
    const output = outputs[index]?.trimEnd() ?? "(the shell had ended)";

    return isShownAs(output, exchange.output) ? exchange : { ...exchange, output };
  });

  return { shown, printed };
}

function isShownAs(printed: string, shown: string): boolean {
  const pattern = splitIntoStableLines(shown).map((line) =>
    line === "..." ? "(?:.*\n)*?" : `${line.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}\n`,
  );

  return new RegExp(`^${pattern.join("")}$`).test(`${splitIntoStableLines(printed).join("\n")}\n`);
}

function splitIntoStableLines(output: string): string[] {
  return output
    .replace(/\b[0-9a-f]{12,}\b/g, "ID")
    .replace(/human:(you|tester)/g, "human:NAME")
    .replace(/\d{4}-\d\d-\d\d[ T][\d:.]+/g, "TIME")
    .replace(/\b(\d+m ?)?[\d.]+s\b/g, "DURATION")
    .split("\n")
    .map((line) => line.trimEnd());
}
