// Creates the Node HTTP server, limits its connections, and opens its port.
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import type { Duplex } from "node:stream";
import { errorMessage, ProvisoError, systemErrorCode } from "../core/error.ts";
import type { ServerLimits } from "./limits.ts";
import { problemType, toProblemDocument } from "./problem.ts";

export function createHttpServer(limits: ServerLimits): Server {
  const server = createServer({
    headersTimeout: limits.headersMs,
    connectionsCheckingInterval: limits.headersMs / 10,
    // Bodies have a minimum speed instead, so that a large upload on a slow line gets through.
    requestTimeout: 0,
    // Longer than a load balancer's usual minute, so that it is never this side that closes mid-request.
    keepAliveTimeout: 65_000,
  });

  let open = 0;
  const closed = (): void => void open--;

  server.on("connection", (socket) => {
    socket.on("close", closed);
    if (++open <= limits.connections) return;

    rejectConnection(
      socket,
      new ProvisoError("SERVER_BUSY", `The server has ${limits.connections} connections open.`),
    );
  });

  return server.on("clientError", (error, socket) =>
    rejectConnection(socket, describeClientError(error, limits)),
  );
}

/** Returns the URL that the server listens on. */
export async function listen(server: Server, host: string, port: number): Promise<string> {
  const authority = isIPv6(host) ? `[${host}]` : host;

  try {
    await once(server.listen({ host, port, backlog: 4096 }), "listening");
  } catch (error) {
    const cause = systemErrorCode(error) === "EADDRINUSE" ? "another program has it" : errorMessage(error);

    throw new ProvisoError(
      "PORT_UNAVAILABLE",
      `Cannot listen on ${authority}:${port}: ${cause}. Choose another --port or --host; --port 0 takes any free port.`,
    );
  }

  return `http://${authority}:${(server.address() as AddressInfo).port}`;
}

function describeClientError(error: Error, limits: ServerLimits): ProvisoError {
  switch (systemErrorCode(error)) {
    case "ERR_HTTP_REQUEST_TIMEOUT":
      return new ProvisoError("REQUEST_TIMED_OUT", `The headers took over ${limits.headersMs / 1000} s.`);
    case "HPE_HEADER_OVERFLOW":
      return new ProvisoError("HEADERS_TOO_LARGE", "The headers are over 16 KiB.");
    default:
      return new ProvisoError("REQUEST_INVALID", "The request is not valid HTTP/1.1.");
  }
}

/** Writes a raw HTTP error and closes a connection that has no parsed request to answer. */
function rejectConnection(socket: Duplex, error: ProvisoError): void {
  if (!socket.writable) return void socket.destroy();

  const problem = toProblemDocument(error, "proviso", "/");
  const text = JSON.stringify(problem);
  const head = [
    `HTTP/1.1 ${problem.status} ${problem.title}`,
    `content-type: ${problemType}`,
    `content-length: ${Buffer.byteLength(text)}`,
    "connection: close",
  ];

  socket.write(`${head.join("\r\n")}\r\n\r\n${text}`);
  socket.destroy();
}
