import { type ModelServer, type Script, startModelServer } from "../../test/support/model-server.ts";
import type { Answer, Site } from "./site.ts";

/** Lets `ask` run while the site's models are a script on loopback. */
export async function withModel(
  site: Site,
  script: Script,
  ask: (model: ModelServer) => Promise<Answer>,
): Promise<Answer> {
  const model = await startModelServer(script);
  Object.assign(site.env, model.env);

  return ask(model).finally(model.close);
}
