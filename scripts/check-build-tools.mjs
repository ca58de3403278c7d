// Runs before the build in `prepare`. For `npm install --global GIT_URL`, npm builds the clone without
// installing its dependencies, so this stops there and prints the command that works.
import { existsSync } from "node:fs";

if (!existsSync(new URL("../node_modules/tsdown", import.meta.url))) {
  const advice =
    process.env.npm_config_global === "true"
      ? 'npm cannot build a package that it installs globally from source. Pack it first, with the same git URL:\n\n  npm install --global "$(npm pack --silent GIT_URL)"'
      : "Its build tools are not installed. Install them with:\n\n  npm ci --include=dev";

  console.error(`proviso was not built. ${advice}\n`);
  process.exit(1);
}
