// `npm run docs`: brings the generated parts of docs/reference up to date.
import { writeFileSync } from "node:fs";
import { generatePages } from "./pages.ts";

for (const { file, saved, current } of await generatePages()) {
  if (current !== saved) writeFileSync(file, current);
}
