// `proviso notify`: tests the notifications in the user's settings.
import { type CommandDefinition, exitCodes } from "../command.ts";

export const notify: CommandDefinition<object, []> = {
  name: "notify",
  summary: "send a test through each notification in your settings",
  examples: [["notify", "test ~/.config/proviso/settings.yaml"]],
  declare: (command) => command,

  async execute(invocation) {
    const { sendTestNotification } = await import("../../service/notify/notify.ts");
    const { locateWorkflow } = await import("../../project/locate.ts");
    const { renderStatusLine } = await import("../render/status-line.ts");

    const view = await sendTestNotification(await invocation.open(locateWorkflow(invocation.path()).dir));

    await invocation.show(view, ({ channels }, style) =>
      channels.map(({ name, error }) =>
        renderStatusLine(error ? "failed" : "passed", `${name}: ${error ?? "sent"}`, style),
      ),
    );
    return view.channels.some(({ error }) => error) ? exitCodes.failed : exitCodes.succeeded;
  },
};
