// Detects a Python project's interpreter and test runner.

import type { DetectedCheck, Detector, ProjectFolder } from "./toolchain.ts";

const manifests = [
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "tox.ini",
  "requirements.txt",
  "requirements-dev.txt",
];

const pytestFiles = ["pytest.ini", "conftest.py", "tests/conftest.py"];

export const detectPython: Detector = (folder) => {
  const testFolder = ["tests", "test", "."].find((path) => listTestFiles(path, folder).length > 0);
  if (testFolder === undefined && ![...manifests, ...pytestFiles].some(folder.has)) return undefined;

  return {
    name: "python",
    checks: detectChecks(folder, testFolder),
    writes: ["**/__pycache__/**", ".*_cache/**", ".coverage", "**/*.egg-info/**", ".venv/**", "venv/**"],
  };
};

function detectChecks(folder: ProjectFolder, testFolder: string | undefined): DetectedCheck[] {
  const python = detectInterpreter(folder);
  const pytest = [{ id: "test", run: `${python} -m pytest` }];

  if (pytestFiles.some(folder.has)) return pytest;
  if (manifests.some((path) => folder.text(path).includes("pytest"))) return pytest;
  if (testFolder === undefined) return [];

  // unittest silently skips plain test functions, so a check could pass without running anything.
  const usesUnittest = listTestFiles(testFolder, folder).every((path) =>
    folder.text(path).includes("unittest"),
  );

  return usesUnittest ? [{ id: "test", run: `${python} -m unittest discover -s ${testFolder}` }] : pytest;
}

function listTestFiles(testFolder: string, folder: ProjectFolder): string[] {
  return folder
    .list(testFolder)
    .flatMap((name) => (/^test_.*\.py$/.test(name) ? [`${testFolder}/${name}`] : []));
}

function detectInterpreter(folder: ProjectFolder): string {
  if (folder.has("uv.lock")) return "uv run python";
  if (folder.has("poetry.lock")) return "poetry run python";

  return [".venv/bin/python", "venv/bin/python"].find(folder.has) ?? "python3";
}
