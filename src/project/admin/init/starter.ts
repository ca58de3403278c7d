// Writes the text of the workflow that `proviso init` creates.

import type { DetectedCheck, Toolchain } from "./toolchain.ts";

export interface ProjectTraits {
  readonly name: string;
  readonly inGit: boolean;
  readonly toolchains: readonly Toolchain[];
}

/** The text of a first workflow: the project's checks, then a review that grants `push`. */
export function formatStarterWorkflow({ name, inGit, toolchains }: ProjectTraits): string {
  const checks = listChecks(toolchains);
  const [first, ...rest] = checks;
  const ids = first ? checks.map(({ id }) => id) : ["ready"];

  const about = inGit ? "Every file that git tracks or would track" : "Every file in this folder";
  const writes = toolchains.flatMap(({ writes }) => writes.map((glob) => `!${glob}`));
  const binds = [inGit ? "git:." : "**", ...writes].map((entry) => `        - ${JSON.stringify(entry)}`);

  return `# proviso run              runs the checks, then waits for your review
# proviso approve review   records your approval of the files as they are now
# proviso authorize push   exits 0 only while they are still those files
name: ${JSON.stringify(name)}

# After "proviso hook install", a push by you or by a coding agent needs the review below.
guards:
  - { tool: Bash, match: git push, operation: push }

steps:
  # A step with an action and a gate is a check. Its result holds until a file that it binds changes.
${first ? formatCheckStep(first) : placeholder}
    gate:
      # ${about}. Exclude what a check itself writes.
      binds: &project
${binds.join("\n")}
${rest.map((check) => `\n${formatCheckStep(check)}\n    gate: { binds: *project }\n`).join("")}
  # A gate with no action waits for a person.
  - id: review
    gate:
      binds: *project
      depends_on: [${ids.join(", ")}]
      grants: [push]

  # An effect runs once, and only while a gate grants what it requires. To have proviso push:
  # - id: push
  #   requires: push
  #   run: git push
`;
}

const placeholder = `  # No tests were found. Replace files_exist with their command, as in "run: make test".
  - id: ready
    files_exist: [proviso.yaml]`;

function formatCheckStep({ id, run }: DetectedCheck): string {
  return `  - id: ${id}\n    run: ${run}`;
}

/** With several toolchains, each check's id starts with the name of its toolchain. */
function listChecks(toolchains: readonly Toolchain[]): DetectedCheck[] {
  const active = toolchains.filter(({ checks }) => checks.length > 0);

  return active.flatMap(({ name, checks }) =>
    checks.map(({ id, run }) => ({ id: active.length > 1 ? `${name}-${id}` : id, run })),
  );
}
