// Lets `apply` upload files and register cards on a server.
import type { Destination } from "../../service/apply/apply.ts";
import type { HttpClient } from "./http-client.ts";

const evidence = "/v1/verification/evidence";

/** Ignores the URL in an upload plan, so that the token goes only to the server that the user named. */
export function createRemoteDestination(client: HttpClient): Destination {
  return {
    async holds(file) {
      const { uploads } = await client.json<{ uploads: unknown[] }>("POST", evidence, {
        body: { files: [file] },
      });

      return uploads.length === 0;
    },

    async upload({ sha256, size_bytes }, bytes) {
      await client.json("PUT", `${evidence}/${sha256}`, { bytes, query: { size_bytes } });
    },

    register: async (body) => (await client.json<{ uid: string }>("POST", "/v1/cards", { body })).uid,
  };
}
