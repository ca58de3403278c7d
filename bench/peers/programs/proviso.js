import { open } from "../../../dist/index.js";
import { count, mode, report, step, url } from "./work.js";

if (url) process.env.PROVISO_DATABASE_URL = url;

const project = await open({ dir: ".", handlers: { step } });
const steps = Array.from({ length: count }, (_, n) => ({ id: `step${n}`, call: "step", with: n }));

await report(async () => {
  const view = mode === "resume" ? await project.resume() : await project.run({ name: "bench", steps });

  return view.status;
});
await project.close();
