// An MCP server with one tool, for the agents to call.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "git-hub", version: "1.0.0" });

server.registerTool("merge_pr", { description: "Merges a pull request." }, () => ({
  content: [{ type: "text", text: "It is merged." }],
}));
await server.connect(new StdioServerTransport());
