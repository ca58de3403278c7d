import type { Destination } from "../../service/apply/apply.ts";
import type { Client } from "./client.ts";

const evidence = "/v1/verification/evidence";

/** A plan's own address is not followed, so that the token goes only where the user sent it. */
export function destinationAt(client: Client): Destination {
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
