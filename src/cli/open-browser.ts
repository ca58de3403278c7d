import { spawn } from "node:child_process";

/** Where no browser can be opened, the link that was printed serves. */
export function openBrowser(url: string): void {
  spawn(process.platform === "darwin" ? "open" : "xdg-open", [url], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
