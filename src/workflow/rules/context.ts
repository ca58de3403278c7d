import { type Fault, listOf, parseBind, textsIn } from "../document.ts";
import { didYouMean, quote } from "../nearest.ts";
import { entryComplaint } from "./binds.ts";
import { faultIn, type Outline } from "./rule.ts";

const transports = ["files", "command", "url"] as const;

/** Checks `providers`, and that every `retrieve` step names some that exist. */
export function* contextFaults({ document, steps }: Outline): Generator<Fault> {
  const providers = document.providers ?? {};

  for (const [id, provider] of Object.entries(providers)) {
    const at = ["providers", id];

    if (transports.filter((key) => provider[key] !== undefined).length !== 1) {
      yield { at, message: `Provider "${id}" needs exactly one of files, command and url.` };
    }
    if (provider.token_env !== undefined && provider.url === undefined) {
      yield {
        at: [...at, "token_env"],
        message: "token_env goes with url. A command gets variables through pass_env.",
      };
    }
    if (provider.pass_env !== undefined && provider.command === undefined) {
      yield { at: [...at, "pass_env"], message: "pass_env goes with command." };
    }

    for (const entry of textsIn(provider.files, [...at, "files"])) {
      const bind = parseBind(entry.text);
      const complaint = ["path", "exclude", "git"].includes(bind.kind)
        ? entryComplaint(bind)
        : "names no files.";
      if (complaint) yield { at: entry.at, message: `${quote(entry.text)} ${complaint}` };
    }
  }

  for (const placed of steps) {
    const { retrieve } = placed.step;
    if (retrieve && listOf(retrieve.from ?? Object.keys(providers)).length === 0) {
      yield faultIn(placed, ["retrieve"], "retrieve has no provider to ask. Declare one under providers.");
    }

    for (const id of listOf(retrieve?.from).filter((name) => !Object.hasOwn(providers, name))) {
      const hint = didYouMean(id, Object.keys(providers)) || " Declare it under providers.";
      yield faultIn(placed, ["retrieve", "from"], `${quote(id)} names no provider.${hint}`);
    }
  }
}
