// Git as a host: the files through which its pre-push hook reaches proviso, alone or under a hook manager.

export const lefthookScript = "proviso.sh";

/** Relative to the top of the repository. */
export const lefthookConfigs: readonly string[] = ["yml", "yaml", "json", "jsonc", "toml"].flatMap(
  (extension) => ["lefthook", ".lefthook", ".config/lefthook"].map((name) => `${name}.${extension}`),
);

/** The usual places of the files that start the hook or hold it. */
export const gitHookFiles: readonly string[] = [
  ".git/hooks/pre-push",
  ".git/hooks/pre-push.legacy",
  ".husky/pre-push",
  ".husky/_/pre-push",
  ".husky/_/h",
  `.lefthook/pre-push/${lefthookScript}`,
];

/** Whether a file with this name may hold the hook. `core.hooksPath` and the managers can put it anywhere. */
export function mayHoldHook(name: string): boolean {
  return ["pre-push", "pre-push.legacy", lefthookScript, ...lefthookConfigs].includes(name);
}
