import { Option } from "commander";
import type { Definition } from "../command.ts";
import { filled, namedValues, type RunFlag, runFlag } from "../flags.ts";

interface ChooseFlag {
  readonly choose?: Record<string, string>;
}

function chooseFlag(): Option {
  return new Option("--choose <step=agent>", "pick a step's agent; repeat it for more").argParser(
    namedValues,
  );
}

export const run: Definition<
  ChooseFlag & { input?: Record<string, string>; plan?: string },
  [string | undefined]
> = {
  name: "run",
  summary: "start a run, and drive it until it ends or waits",
  remote: true,
  examples: [
    ["run", "run proviso.yaml"],
    ["run release.yaml --input version=1.2.0", "run another file, with an input"],
  ],
  declare: (command) =>
    command
      .argument("[file]", "the workflow (default: proviso.yaml)")
      .option("--input <name=value>", "set an input; repeat it for more", namedValues)
      .addOption(chooseFlag())
      .option("--plan <digest>", "refuse any plan but this one", filled),

  async act(call, { input: inputs, choose, plan }, typed) {
    const runs = await call.runs();
    const { attend } = await import("../attend.ts");

    return attend(call, runs, (watch) => runs.start(typed, { inputs, choose, plan, ...watch }));
  },
};

export const resume: Definition<RunFlag & ChooseFlag & { retry?: boolean }, []> = {
  name: "resume",
  summary: "bring a run's gates up to date, and go on",
  remote: true,
  examples: [
    ["resume", "go on after a decision, a failure or a crash"],
    ["resume --run 3f2a", "go on with an older run"],
  ],
  declare: (command) =>
    command
      .addOption(runFlag())
      .addOption(chooseFlag())
      .option("--retry", "try a failed effect again; a server needs it for any failed run"),

  async act(call, { run, choose, retry }) {
    const runs = await call.runs();
    const { attend } = await import("../attend.ts");

    return attend(call, runs, (watch) => runs.call("resume", { run, choose, retry, ...watch }));
  },
};
