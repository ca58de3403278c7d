const mebibyte = 1024 * 1024;

/** A stream wraps every few characters in an event of some hundred bytes. */
export const limits = { plain: 8 * mebibyte, streamed: 64 * mebibyte };

export class OversizedReply extends Error {}

/** `fetch` that follows no redirect, since the key would go with it, and reads only so much. */
export const guardedFetch: typeof fetch = async (address, init) => {
  const response = await fetch(address, { ...init, redirect: "manual" });
  if (response.body === null) return response;

  const streamed = response.headers.get("content-type")?.startsWith("text/event-stream");
  const limit = streamed ? limits.streamed : limits.plain;
  let size = 0;

  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > limit) throw new OversizedReply(`The reply is larger than ${limit / mebibyte} MiB.`);

      controller.enqueue(chunk);
    },
  });

  return new Response(response.body.pipeThrough(meter), response);
};
