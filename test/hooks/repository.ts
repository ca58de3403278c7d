import type { Files, Options, Result, Scratch } from "../support/project.ts";

export const workflow = {
  name: "guarded",
  guards: [{ tool: "Bash", match: "git push", operation: "push" }],
  steps: [
    { id: "tests", run: "! grep -q bug a.txt", gate: { binds: ["a.txt"] } },
    { id: "review", gate: { binds: ["a.txt"], depends_on: ["tests"], grants: ["push"] } },
  ],
};

export const files: Files = { "proviso.yaml": workflow, "a.txt": "one\n" };

export const approve = "{ proviso run; proviso approve review && proviso resume; }";

/** Runs a script that must succeed, and gives what it printed. */
export async function sh(project: Scratch, script: string, options?: Options): Promise<string> {
  const { code, stdout, stderr } = await project.exec(["sh", "-c", script], options);
  if (code !== 0) throw new Error(`${script} exited ${code}: ${stdout}${stderr}`);

  return stdout;
}

/** Commits the project, and gives it a bare repository as `origin`. */
export async function repository(project: Scratch): Promise<Scratch> {
  await sh(
    project,
    "git init -qb main && git add . && git commit -qm one && git init -q --bare ../remote.git && " +
      'git remote add origin "$PWD/../remote.git"',
  );

  return project;
}

export function bash(project: Scratch, command: string): Promise<Result> {
  return tool(project, "Bash", { command });
}

export function tool(project: Scratch, name: string, input: object): Promise<Result> {
  const event = { hook_event_name: "PreToolUse", cwd: project.dir, tool_name: name, tool_input: input };

  return project.run("-C", project.dir, "hook", "guard", { input: JSON.stringify(event) });
}
