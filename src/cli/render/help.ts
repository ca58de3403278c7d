// Colours commander's help, and adds examples and exit codes to it.
import type { HelpConfiguration } from "commander";
import type { CommandDefinition } from "../command.ts";
import type { Style } from "../terminal/style.ts";

export function createHelpStyles(style: Style): HelpConfiguration {
  return {
    styleTitle: (text) => style.paint("bold", text),
    styleSubcommandText: (text) => style.paint("cyan", text),
    styleOptionText: (text) => style.paint("cyan", text),
    subcommandTerm: (command) => command.name(),
  };
}

export function renderExamples(examples: CommandDefinition["examples"], style: Style): string {
  const lines = examples.map(
    ([typed, effect]) => `  ${style.paint("dim", `# ${effect}`)}\n  proviso ${typed}`,
  );

  return `\n${style.paint("bold", "Examples:")}\n${lines.join("\n")}`;
}

export function renderOverview(style: Style): string {
  const examples = renderExamples(
    [
      ["init && proviso run", "write a workflow for this repository, and run it"],
      ["approve review && proviso resume", "decide at a gate, and go on"],
      ["why publish", "find what holds an operation back"],
    ],
    style,
  );

  const codes = "  0 done   1 failed or refused   2 bad usage or file   3 waiting   4 uncertain";
  return `${examples}\n\n${style.paint("bold", "Exit codes:")}\n${codes}`;
}
