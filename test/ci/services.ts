// Runs the shipped CI scripts as GitHub Actions and GitLab would: in a fresh shallow clone, with their variables.
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { sh } from "../hooks/repository.ts";
import { readPage } from "../support/manual.ts";
import type { Result, Scratch } from "../support/project.ts";

export interface PullRequest {
  branch: string;
  mode?: string;
  /** GitHub's event. */
  event?: string;
  /** The bare repository that holds the branch, if it is not the remote. */
  fork?: string;
}

export interface JobResult extends Result {
  summary: string;
  /** The folder of the job's checkout. */
  dir: string;
}

export const action = parse(readPage("ci/github/action.yml"));
const template = parse(readPage("ci/gitlab/proviso.yml"))[".proviso"];

async function checkOut(project: Scratch, url: string, branch: string): Promise<string> {
  const dir = mkdtempSync(join(project.root, "job-"));
  await sh(project, 'git clone -q --depth 1 --branch "$BRANCH" "$URL" "$DIR"', {
    env: { BRANCH: branch, URL: url, DIR: dir },
  });

  return dir;
}

const readIfThere = (file: string): string => (existsSync(file) ? readFileSync(file, "utf8") : "");

export async function runGitHubJob(project: Scratch, request: PullRequest): Promise<JobResult> {
  const {
    branch,
    mode = "proof",
    event = mode === "proof" ? "pull_request_target" : "pull_request",
  } = request;
  const remote = `file://${project.root}/remote.git`;
  const dir = await checkOut(project, remote, event === "pull_request" ? branch : "main");
  const head = await project.exec(["git", "-C", "../remote.git", "rev-parse", `refs/heads/${branch}`]);

  const context = {
    "inputs.command": "proviso",
    "inputs.mode": mode,
    "inputs.operation": action.inputs.operation.default,
    "github.event.pull_request.base.ref": "main",
    "github.event.pull_request.head.sha": head.stdout.trim(),
    "github.event.pull_request.head.repo.clone_url": request.fork ?? remote,
  };
  const { run, env } = action.runs.steps.at(-1);
  const given = Object.entries<string>(env).map(([name, value]) => [name, context[value.slice(4, -3)]]);

  const result = await project.exec(["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", run], {
    cwd: `../${dir.split("/").at(-1)}`,
    env: {
      ...Object.fromEntries(given),
      CI: "true",
      GITHUB_EVENT_NAME: event,
      GITHUB_STEP_SUMMARY: `${dir}.md`,
    },
  });

  return { ...result, dir, summary: readIfThere(`${dir}.md`) };
}

export async function runGitLabJob(project: Scratch, request: PullRequest): Promise<JobResult> {
  const { branch, mode = "proof", fork } = request;
  const dir = await checkOut(project, `file://${fork ?? `${project.root}/remote.git`}`, branch);
  const cwd = `../${dir.split("/").at(-1)}`;

  const result = await project.exec(["sh", "-c", template.script.join("\n")], {
    cwd,
    env: {
      ...template.variables,
      PROVISO_CI_COMMAND: "proviso",
      PROVISO_CI_MODE: mode,
      CI: "true",
      CI_PROJECT_DIR: dir,
      CI_PROJECT_ID: fork ? "2" : "1",
      CI_COMMIT_SHA: (await sh(project, "git rev-parse HEAD", { cwd })).trim(),
      CI_MERGE_REQUEST_PROJECT_ID: "1",
      CI_MERGE_REQUEST_PROJECT_URL: `file://${project.root}/remote`,
      CI_MERGE_REQUEST_SOURCE_PROJECT_ID: fork ? "2" : "1",
      CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: "",
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
    },
  });

  return { ...result, dir, summary: readIfThere(join(dir, template.artifacts.paths[0])) };
}
