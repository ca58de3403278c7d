import { type Definition, exitCodes, type Family } from "../command.ts";

const copy: Definition<object, []> = {
  name: "copy",
  summary: "move the embedded store into the PostgreSQL of PROVISO_DATABASE_URL, and audit the result",
  examples: [["store copy", "with the server stopped, fill an empty database"]],
  declare: (command) => command,

  async act(call) {
    const { copyStore } = await import("../../project/admin/store-copy/store-copy.ts");
    const { renderCopy } = await import("../render/store.ts");

    const view = await copyStore(await call.open());

    await call.show(view, renderCopy);
    return view.audit.ok ? exitCodes.succeeded : exitCodes.failed;
  },
};

export const store: Family = {
  name: "store",
  summary: "move the project's records to PostgreSQL",
  examples: [["store copy", "fill the database of PROVISO_DATABASE_URL"]],
  members: [copy],
};
