// Retrieves once from the command in its first argument, and never closes the host.
import { openHost } from "../../../src/context/open-host.ts";

const [command = "[]", stay] = process.argv.slice(2);
const providers = { docs: { command: JSON.parse(command) } };
const host = openHost({ dir: ".", home: "none", env: process.env, providers, consents: async () => [] });
const { frames } = await host.retrieve({ from: ["docs"], goal: "refunds", maxTokens: 100, maxFrames: 5 });

console.log(frames.length);
if (stay) setTimeout(() => {}, 60_000);
