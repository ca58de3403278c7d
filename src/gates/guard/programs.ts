// What the guard knows of common programs: which run no code that they are given, and which leave files alone.
// A program that is not listed may do both.

import { getOwn } from "../../core/json.ts";
import type { ShellCommand } from "./commands.ts";

/** These run no code, and change no file but those that their words name. */
const plainPrograms = new Set(
  (
    ": [ [[ } ack ag base64 basename bat cat cd chmod cmp column cp cut date diff dirname done du echo egrep " +
    "esac exit false fgrep fi file grep head jq less ls man md5sum mkdir more mv nl pbcopy pgrep popd ps pushd " +
    "pwd readlink realpath rg rm sha256sum shasum shellcheck sleep sort stat tail tee test touch tr tree true " +
    "type uniq wc which xclip yq"
  ).split(" "),
);

/** These prepare the shell for a later command, so they cannot be moved to a call of their own. */
const shellSetup = new Set(
  (
    ". break case conda continue declare envsubst eval export fnm for local nvm printf pyenv read readonly " +
    "return set source trap ulimit umask unset wait"
  ).split(" "),
);

const gitQueries = "blame|cat-file|describe|diff|grep|log|ls-\\w+|rev-\\w+|shortlog|show|show-ref|status";
const gitRunsNoCode = new RegExp(
  `^(${gitQueries}|add|branch|checkout|commit|fetch|merge|mv|notes|pull|push|restore|rm|stash|switch|tag)$`,
);

/** The subcommands that leave the project's files as they are. */
const keepingVerbs: Readonly<Record<string, RegExp>> = {
  docker: /^(build|buildx|images?|info|inspect|login|logs|ps|pull|push|tag|version)$/,
  git: new RegExp(`^(${gitQueries}|add|branch|commit|config|fetch|push|remote|tag)$`),
  helm: /^(diff|get|history|install|lint|list|repo|rollback|status|template|uninstall|upgrade)$/,
  npm: /^(config|info|login|ls|ping|view|whoami)$/,
  proviso: /^(authorize|check|diff|inbox|log|status)$/,
  terraform: /^(apply|init|output|plan|show|validate|version|workspace)$/,
};

/** Clients of a service, which write a file only when they are told to fetch one. */
const serviceClients = /^(aws|az|curl|gcloud|gh|glab|kubectl)$/;
const fetchingWord = /^(checkout|clone|cp|download|get-object|merge|r?sync)$/;
const curlOutput = /^(-[a-zA-Z]*[oO]|--output$|--remote-name)/;

/** GNU sed's `e` command, or its flag of that name. */
const sedExecution = /(^|[^a-zA-Z-])[gpiI]*e[gpiI]*($|[\s;}])/;

/** Whether the command is known to run neither its arguments nor its input as code. */
export function runsNoCode({ program, args, lead }: ShellCommand): boolean {
  const has = (pattern: RegExp): boolean => args.some((arg) => pattern.test(arg));

  if (program === "git") return gitRunsNoCode.test(args[0] ?? "");

  // A project's `script/test` is not the system's `test`.
  const path = lead.at(-1) ?? "";
  if (path.includes("/") && !/^(\/usr)?\/bin\//.test(path)) return false;

  if (program === "gh" || program === "glab")
    return args.slice(0, 3).some((arg) => /^(issue|mr|pr|release|run|search)$/.test(arg));
  if (program === "sed") return !has(sedExecution) && !has(/^(-f|--file)/);
  if (/^g?awk$/.test(program)) return !has(/system|(^|[^|])\|&?\s*("|getline|\w+\s*($|[;}]))|^-f/);
  if (program === "find") return !has(/^-(exec|ok)/);
  if (program === "printf") return args[0] !== "-v";

  return program === "proviso" || plainPrograms.has(program);
}

/** Whether the command is known to change no file of the project, apart from those that its words name. */
export function keepsOtherFiles(command: ShellCommand): boolean {
  const { program, args, scripts } = command;
  const verbs = getOwn(keepingVerbs, program);

  if (verbs) return verbs.test(args.find((arg) => !arg.startsWith("-")) ?? "");
  if (program === "curl")
    return !args.some((arg, at) => curlOutput.test(arg) && args[at + 1] !== "/dev/null");
  if (serviceClients.test(program)) return !args.some((arg) => fetchingWord.test(arg));

  return program === "" || scripts.length > 0 || shellSetup.has(program) || runsNoCode(command);
}

/** Whether `sed`, `perl` or the like is told to rewrite its files. */
export function editsInPlace({ program, args }: ShellCommand): boolean {
  return (
    /^(sed|perl|ruby|yq)$/.test(program) && args.some((arg) => /^(-[a-zA-Z0]{0,9}i|--in-?place)/.test(arg))
  );
}
