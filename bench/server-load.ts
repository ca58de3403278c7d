import { connect } from "node:net";

export interface Target {
  readonly url: string;
  readonly token: string;
  readonly body: string;
}

const connections = 128;

/** Sends `count` requests over bare sockets, since `fetch` costs more than the routes being measured. */
export async function load(target: Target, count: number): Promise<{ ms: number; latencies: number[] }> {
  const { host, port, pathname } = new URL(target.url);
  const request = Buffer.from(
    `POST ${pathname} HTTP/1.1\r\nhost: ${host}\r\nauthorization: Bearer ${target.token}\r\n` +
      `content-type: application/json\r\ncontent-length: ${target.body.length}\r\n\r\n${target.body}`,
  );
  const latencies: number[] = [];
  let left = count;

  const client = (): Promise<void> =>
    new Promise((resolve, reject) => {
      const socket = connect({ host: "127.0.0.1", port: Number(port), noDelay: true }).setEncoding("latin1");
      let [reply, sentAt] = ["", 0];

      const next = (): void => {
        if (left-- <= 0) return void socket.end(resolve);

        [reply, sentAt] = ["", performance.now()];
        socket.write(request);
      };

      socket.on("connect", next).on("error", reject);
      socket.on("end", () => reject(new Error("The server closed a connection.")));
      socket.on("data", (piece: string) => {
        reply += piece;
        if (!isWhole(reply)) return;

        // Failing is often fast.
        if (!reply.includes('"verdict":"passed"')) return void socket.destroy(new Error(reply));

        latencies.push(performance.now() - sentAt);
        next();
      });
    });

  const started = performance.now();
  await Promise.all(Array.from({ length: connections }, client));

  return { ms: performance.now() - started, latencies };
}

function isWhole(reply: string): boolean {
  const headEnd = reply.indexOf("\r\n\r\n");

  return headEnd > 0 && reply.length >= headEnd + 4 + Number(/content-length: (\d+)/i.exec(reply)?.[1]);
}
