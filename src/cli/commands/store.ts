// `proviso store copy`: moves the embedded store to PostgreSQL.
import { type CommandDefinition, type CommandFamily, exitCodes } from "../command.ts";

const copy: CommandDefinition<object, []> = {
  name: "copy",
  summary: "move the embedded store into the PostgreSQL of PROVISO_DATABASE_URL, and audit the result",
  examples: [["store copy", "with the server stopped, fill an empty database"]],
  declare: (command) => command,

  async execute(invocation) {
    const { copyStore } = await import("../../project/admin/store-copy/store-copy.ts");
    const { renderCopy } = await import("../render/store.ts");

    const view = await copyStore(await invocation.open());

    await invocation.show(view, renderCopy);
    return view.audit.ok ? exitCodes.succeeded : exitCodes.failed;
  },
};

export const store: CommandFamily = {
  name: "store",
  summary: "move the project's records to PostgreSQL",
  examples: [["store copy", "fill the database of PROVISO_DATABASE_URL"]],
  members: [copy],
};
