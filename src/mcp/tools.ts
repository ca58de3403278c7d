// Makes an MCP tool of each operation that an agent may call.
import * as z from "zod";
import {
  listOperationsAt,
  loadOperation,
  type OperationName,
  type OperationRow,
  operations,
} from "../project/operations.ts";
import { evidenceTools } from "./evidence-tools.ts";
import { defineTool, type McpTool } from "./tool.ts";

/** Every tool: the operations that an agent may call, and the tools that need no run. */
export async function loadTools(): Promise<readonly McpTool[]> {
  return [...(await Promise.all(listOperationsAt("mcp").map(createTool))), ...evidenceTools];
}

async function createTool(name: OperationName): Promise<McpTool> {
  const { access, summary }: OperationRow = operations[name];
  const { description = `${summary}.`, input, personOnly = [], perform } = await loadOperation(name);
  const members = Object.entries(input.shape).filter(([member]) => !personOnly.includes(member));

  return defineTool({
    name,
    description,
    input: z.strictObject(Object.fromEntries(members)),
    readOnly: access === "read",
    call: async (ws, given, signal) => (await perform(ws, { ...given, signal })) as object,
  });
}
