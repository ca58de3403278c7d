// Handles SIGHUP, so that a command started with `nohup` survives its terminal.
import { fstatSync, statSync, writeSync } from "node:fs";

const notice = "proviso: ignoring SIGHUP, since no terminal is attached. Send SIGTERM to stop it.\n";

/**
 * Node resets the SIGHUP handling that `nohup` set up. But `nohup` also takes the standard streams
 * off the terminal, so a hangup counts only for a process that has one of them on a terminal.
 */
export function isOnTerminal(): boolean {
  // Only GNU's `nohup` redirects standard input.
  const descriptors = process.platform === "linux" ? [0, 1, 2] : [1, 2];
  const nullDevice = statSync("/dev/null").rdev;

  // `isatty` says no once the terminal has closed.
  return descriptors
    .map((fd) => fstatSync(fd))
    .some((file) => file.isCharacterDevice() && file.rdev !== nullDevice);
}

/** Lets any command outlive a hangup under `nohup`. On a terminal the signal has its usual effect. */
export function honourNohup(): void {
  process.on("SIGHUP", function onHangup() {
    if (!isOnTerminal()) return reportIgnored();
    if (process.listenerCount("SIGHUP") > 1) return;

    process.off("SIGHUP", onHangup).kill(process.pid, "SIGHUP");
  });
}

function reportIgnored(): void {
  try {
    writeSync(2, notice);
  } catch {
    // The reader may have gone with the terminal.
  }
}
