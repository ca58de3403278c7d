import { type Answer, cli, type Site } from "../site.ts";
import { KiB, sized, type Trial } from "../trial.ts";
import { run, workflow } from "./workflows.ts";

async function guard(site: Site, input: string): Promise<Answer> {
  await run(site, workflow({ run: "true" }));

  return site.exec([process.execPath, cli, "hook", "guard"], input);
}

/** The guard only reads the command. */
function bash(site: Site, command: string): Promise<Answer> {
  return guard(site, JSON.stringify({ tool_name: "Bash", tool_input: { command } }));
}

export const hookTrials: readonly Trial[] = [
  {
    limit: "A hook's input",
    usual: 100 * KiB,
    refusal: /input is over.*HOOK_INPUT_INVALID|HOOK_INPUT_INVALID.*input is over/s,
    bring: (size, site) =>
      guard(
        site,
        sized(size, (content) => ({ tool_name: "Write", tool_input: { file_path: "a", content } })),
      ),
  },
  {
    limit: "A Bash command",
    usual: 10 * KiB,
    refusal: /command is over/,
    bring: (size, site) => bash(site, "echo ".padEnd(size, "a")),
  },
  {
    limit: "Its words, counted again under `eval` and `sh -c`",
    usual: 100,
    refusal: /has over .* words/,
    bring: (size, site) => bash(site, `touch${" a".repeat(size - 1)}`),
  },
  {
    limit: "Its levels of subshells, `eval` and `sh -c`",
    usual: 2,
    refusal: /nests over/,
    bring: (size, site) => bash(site, `${"eval ".repeat(size)}true`),
  },
  {
    limit: "A coding agent's settings file",
    usual: 5 * KiB,
    refusal: /HOOK_SETTINGS_INVALID.*at most/s,
    bring(size, site) {
      const rules = '"Bash(npm run test:*)",\n'.repeat(size / 25);
      const settings = `{"permissions": {"allow": [${rules}"Read"]}}`.padEnd(size);

      site.write({ "proviso.yaml": workflow({ run: "true" }), ".claude/settings.json": settings });
      return site.proviso("hook", "install", "claude-code");
    },
  },
];
