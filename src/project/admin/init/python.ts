// Detects a Python project's interpreter and test runner.

import type { Check, Detector, Folder } from "./toolchain.ts";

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
  const place = ["tests", "test", "."].find((path) => testsIn(path, folder).length > 0);
  if (place === undefined && ![...manifests, ...pytestFiles].some(folder.has)) return undefined;

  return {
    name: "python",
    checks: checksOf(folder, place),
    writes: ["**/__pycache__/**", ".*_cache/**", ".coverage", "**/*.egg-info/**", ".venv/**", "venv/**"],
  };
};

function checksOf(folder: Folder, place: string | undefined): Check[] {
  const python = interpreter(folder);
  const pytest = [{ id: "test", run: `${python} -m pytest` }];

  if (pytestFiles.some(folder.has)) return pytest;
  if (manifests.some((path) => folder.text(path).includes("pytest"))) return pytest;
  if (place === undefined) return [];

  // unittest silently skips plain test functions, so a check could pass without running anything.
  const usesUnittest = testsIn(place, folder).every((path) => folder.text(path).includes("unittest"));

  return usesUnittest ? [{ id: "test", run: `${python} -m unittest discover -s ${place}` }] : pytest;
}

function testsIn(place: string, folder: Folder): string[] {
  return folder.list(place).flatMap((name) => (/^test_.*\.py$/.test(name) ? [`${place}/${name}`] : []));
}

function interpreter(folder: Folder): string {
  if (folder.has("uv.lock")) return "uv run python";
  if (folder.has("poetry.lock")) return "poetry run python";

  return [".venv/bin/python", "venv/bin/python"].find(folder.has) ?? "python3";
}
