// `proviso doctor`: checks the set-up.
import { type CommandDefinition, exitCodes } from "../command.ts";

export const doctor: CommandDefinition<unknown, []> = {
  name: "doctor",
  summary: "check the hooks, the store, git, and the agents and their logins",
  examples: [["doctor", "list what is wrong here, each with its fix"]],
  declare: (command) => command,

  async execute(invocation) {
    const { examineProject } = await import("../../hooks/doctor/doctor.ts");
    const { renderDoctor } = await import("../render/doctor.ts");
    const self = [process.execPath, ...process.argv.slice(1, 2)];

    const view = await examineProject(await invocation.open(), self);

    await invocation.show(view, renderDoctor);
    return view.ok ? exitCodes.succeeded : exitCodes.failed;
  },
};
