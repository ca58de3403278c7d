import { execFileSync } from "node:child_process";
import { constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Input {
  /** The program, with this as its standard input. The shell reads none of its words as a script. */
  readonly argv: readonly string[];
  write(text: string): void;
  close(): void;
}

/** A standard input that stays open for a dialogue, which a command's own does not. */
export function inputFor(argv: readonly string[]): Input {
  const folder = mkdtempSync(join(tmpdir(), "proviso-"));
  const path = join(folder, "input");
  execFileSync("mkfifo", ["-m", "600", path], { env: {}, stdio: "ignore" });

  // Open for reading too, so that neither end waits for the other.
  const fd = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
  const pipe = new Socket({ fd, readable: false, writable: true }).on("error", () => {});

  return {
    argv: ["/bin/sh", "-c", 'input=$1; shift; exec "$@" <"$input"', "sh", path, ...argv],
    write: (text) => void pipe.write(text),
    close() {
      pipe.destroy();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
