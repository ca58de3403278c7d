import { Option } from "commander";
import { type Definition, exitCodes } from "../command.ts";
import { filled, type RunFlag, runFlag } from "../flags.ts";

export const audit: Definition<RunFlag & { file?: string }, []> = {
  name: "audit",
  summary: "check that the records are whole and consistent",
  remote: true,
  examples: [
    ["audit", "check every journal and blob"],
    ["audit --file run.jsonl", "check an export, with no project at hand"],
  ],
  declare: (command) =>
    command
      .addOption(runFlag("only this run (default: the whole store)"))
      .addOption(
        new Option("--file <file>", "check an export instead").argParser(filled).conflicts(["run", "server"]),
      ),

  async act(call, { run, file }) {
    const { renderAudit } = await import("../render/records.ts");

    const view = file
      ? await (await import("../../project/queries/audit.ts")).auditFile(call.path(file))
      : await (await call.runs()).call("audit", { run });

    await call.show(view, (_view, style) =>
      renderAudit(view, file ?? (run ? `run ${run}` : "the store"), style),
    );
    return view.ok ? exitCodes.succeeded : exitCodes.failed;
  },
};

export const exportJournal: Definition<RunFlag, []> = {
  name: "export",
  summary: "print a run's journal as JSON Lines",
  remote: true,
  examples: [["export > run.jsonl", "keep the newest run's journal"]],
  declare: (command) => command.addOption(runFlag()),

  async act(call, flags) {
    const runs = await call.runs();
    const { exportAsJson, exportAsLines } = await import("../render/records.ts");

    const { run, lines } = await runs.call("export", { run: flags.run });

    await call.out.pour(call.json ? exportAsJson(run, lines) : exportAsLines(lines, call.out));
    if (!call.json && !call.out.closed) await call.err.lines([`Exported run ${run}.`]);

    return exitCodes.succeeded;
  },
};

export const gc: Definition<{ dryRun?: boolean }, []> = {
  name: "gc",
  summary: "remove cached extractions, and blobs that no journal refers to",
  examples: [["gc --dry-run", "see how much would be freed"]],
  declare: (command) => command.option("--dry-run", "count, and remove nothing"),

  async act(call, { dryRun = false }) {
    const { gc } = await import("../../project/admin/gc.ts");
    const { renderGc } = await import("../render/records.ts");

    await call.show(await gc(await call.open(), { dryRun }), renderGc);
    return exitCodes.succeeded;
  },
};
