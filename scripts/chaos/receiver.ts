import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Delivery } from "./record.ts";

/** The loopback service that a binding tells about failed verdicts. */
export interface Receiver {
  readonly origin: string;
  readonly deliveries: Delivery[];
  close(): Promise<void>;
}

export async function startReceiver(): Promise<Receiver> {
  const deliveries: Delivery[] = [];

  const server = createServer(async (request, response) => {
    // A sender that is killed halfway has delivered nothing.
    const body = await text(request).catch(() => undefined);
    if (body) deliveries.push({ ...JSON.parse(body), dispatch: request.headers["idempotency-key"] });

    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    deliveries,

    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
