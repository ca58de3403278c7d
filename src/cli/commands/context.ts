// `proviso context`, with its subcommands `query`, `verify`, `serve` and `check`.
import { ProvisoError } from "../../core/error.ts";
import { type CommandDefinition, type CommandFamily, exitCodes } from "../command.ts";
import { createRunFlag, parseNonEmpty, parsePort, parsePositiveInteger, type RunFlag } from "../flags.ts";
import { abortOnInterrupt } from "../interrupt.ts";
import { consent } from "./context-consent.ts";

const tokenVariable = "PROVISO_CONTEXT_TOKEN";

const query: CommandDefinition<{ from?: string[]; maxTokens?: number; maxFrames?: number }, [string]> = {
  name: "query",
  summary: "ask the workflow's providers, and print what a retrieve step would hold",
  examples: [
    ['context query "refund window"', "ask every provider"],
    ['context query "refund window" --from docs --max-tokens 1000 --json', "see the frames and their cost"],
  ],
  declare: (command) =>
    command
      .argument("<goal>", "what the context is for", parseNonEmpty)
      .option("--from <id...>", "the providers to ask (default: all)")
      .option("--max-tokens <count>", "the budget that they share (default: 4000)", parsePositiveInteger)
      .option("--max-frames <count>", "the most frames (default: 20)", parsePositiveInteger),

  async execute(invocation, { from, maxTokens, maxFrames }, goal) {
    const { queryContext } = await import("../../project/context/query.ts");
    const { renderComposed, renderNotices } = await import("../render/context.ts");

    const options = { from, maxTokens, maxFrames, signal: abortOnInterrupt() };
    const view = await queryContext(await invocation.open(), goal, options);

    await (invocation.json
      ? invocation.out.json(view)
      : invocation.out.write(renderComposed(view.text, invocation.out)));
    await invocation.err.lines(renderNotices(view, invocation.err));

    return view.ok ? exitCodes.succeeded : exitCodes.failed;
  },
};

const verify: CommandDefinition<RunFlag, [string | undefined]> = {
  name: "verify",
  summary: "ask the providers whether the frames that a run holds are still valid",
  examples: [
    ["context verify", "exit 1 if a source of the newest run has changed"],
    ["context verify background --json", "list one step's frames as retained or dropped"],
  ],
  declare: (command) =>
    command.argument("[step]", "a retrieve step (default: all)", parseNonEmpty).addOption(createRunFlag()),

  async execute(invocation, { run }, step) {
    const { verifyContext } = await import("../../project/context/verify.ts");
    const { renderHeld } = await import("../render/context.ts");

    const view = await verifyContext(await invocation.open(), { run, step, signal: abortOnInterrupt() });

    await invocation.show(view, renderHeld);
    return view.dropped.length === 0 ? exitCodes.succeeded : exitCodes.failed;
  },
};

const serve: CommandDefinition<{ port?: number }, [string[]]> = {
  name: "serve",
  summary: "serve files to another host, on standard input and output or on a port",
  examples: [
    ['context serve "docs/**/*.md" "!docs/drafts"', "be another host's command"],
    ["context serve docs --port 7400", "listen on loopback, with PROVISO_CONTEXT_TOKEN as the token if set"],
  ],
  declare: (command) =>
    command
      .argument("<glob...>", "paths, folders, globs and !exclusions")
      .option("--port <port>", "serve over HTTP on this loopback port; 0 for any free one", parsePort),

  async execute(invocation, { port }, globs) {
    const { serveContextOnPort, serveContextOnStdio } = await import("../../project/context/serve.ts");
    const served = { dir: invocation.path(), globs };

    if (port === undefined) {
      await serveContextOnStdio(served);
      return exitCodes.succeeded;
    }

    const { url, close } = await serveContextOnPort(served, port, readToken());
    const stopped = new Promise<void>((resolve) => abortOnInterrupt(() => resolve()));

    await invocation.show({ url }, () => [`Serving context at ${url} until Ctrl-C.`]);
    await stopped;
    await close();

    return exitCodes.succeeded;
  },
};

const check: CommandDefinition<{ url?: string }, [string[]]> = {
  name: "check",
  summary: "run the protocol's conformance checks on any provider",
  examples: [
    ["context check -- node provider.js", "check a program that speaks on standard input and output"],
    [
      "context check --url http://127.0.0.1:7400",
      "check a server, with PROVISO_CONTEXT_TOKEN as the token if set",
    ],
  ],
  declare: (command) =>
    command
      .argument("[command...]", "the provider's command, after --")
      .option("--url <url>", "check a provider over HTTP instead", parseNonEmpty),

  async execute(invocation, { url }, command) {
    if (command.length > 0 === (url !== undefined)) {
      throw new ProvisoError("USAGE", "Give either -- COMMAND or --url. See `proviso context check --help`.");
    }

    const { checkProvider } = await import("../../project/context/check.ts");
    const { renderConformance } = await import("../render/context.ts");

    const target = url === undefined ? { command } : { url, token_env: readToken() && tokenVariable };
    const view = await checkProvider(target, {
      dir: invocation.path(),
      env: process.env,
      signal: abortOnInterrupt(),
    });

    await invocation.show(view, renderConformance);
    return view.ok ? exitCodes.succeeded : exitCodes.failed;
  },
};

export const context: CommandFamily = {
  name: "context",
  summary: "query, verify, serve and check sources of context",
  examples: [
    ['context query "refund window"', "see what the providers give"],
    ["context verify", "find whether a run's sources have changed"],
  ],
  members: [query, verify, consent, serve, check],
};

function readToken(): string | undefined {
  return process.env[tokenVariable]?.trim() || undefined;
}
