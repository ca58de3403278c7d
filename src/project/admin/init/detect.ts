// Detects a project's toolchains, so that `proviso init` can write their checks into the first workflow.

import { detectNode } from "./node.ts";
import { detectPython } from "./python.ts";
import type { Detector, ProjectFolder, Toolchain } from "./toolchain.ts";

const detectCargo: Detector = (folder) =>
  folder.has("Cargo.toml")
    ? { name: "cargo", checks: [{ id: "test", run: "cargo test" }], writes: ["target/**"] }
    : undefined;

const detectGo: Detector = (folder) => {
  const checks = ["vet", "test"].map((id) => ({ id, run: `go ${id} ./...` }));

  return folder.has("go.mod") ? { name: "go", checks, writes: [] } : undefined;
};

const detectMake: Detector = (folder) => {
  const makefile = folder.text(["GNUmakefile", "makefile"].find(folder.has) ?? "Makefile");
  const targets = ["lint", "check", "test"].filter((id) =>
    new RegExp(`^${id} *:(?!:?=)`, "m").test(makefile),
  );
  const checks = targets.map((id) => ({ id, run: `make ${id}` }));

  return checks.length > 0 ? { name: "make", checks, writes: ["**/*.o"] } : undefined;
};

export function detectToolchains(folder: ProjectFolder): Toolchain[] {
  const found = [detectNode, detectCargo, detectGo, detectPython].flatMap((detect) => detect(folder) ?? []);

  // Next to another toolchain, a Makefile usually wraps the same commands.
  const make = found.some(({ checks }) => checks.length > 0) ? undefined : detectMake(folder);

  return make ? [...found, make] : found;
}
