/** Reads the SSH wire format of RFC 4251. It throws on bytes that are cut short or malformed. */
export class WireReader {
  #rest: Buffer;

  constructor(bytes: Uint8Array) {
    this.#rest = Buffer.from(bytes);
  }

  take(length: number): Buffer {
    if (length > this.#rest.length) throw new RangeError("The data is cut short");

    const taken = this.#rest.subarray(0, length);
    this.#rest = this.#rest.subarray(length);

    return taken;
  }

  uint32(): number {
    return this.take(4).readUInt32BE();
  }

  bytes(): Buffer {
    return this.take(this.uint32());
  }

  text(): string {
    return this.bytes().toString();
  }

  /**
   * Reads a positive integer without its sign byte. Only the shortest form is valid, so a key has one
   * encoding.
   */
  integer(): Buffer {
    const bytes = this.bytes();
    const [first = 0, second = 0] = bytes;
    if (first >= 0x80 || (first === 0 && second < 0x80)) throw new RangeError("The integer is malformed");

    return first === 0 ? bytes.subarray(1) : bytes;
  }

  end(): void {
    if (this.#rest.length > 0) throw new RangeError("The data goes on past its end");
  }
}

/** Encodes each field with its length in front. */
export function encodeFields(...fields: readonly (string | Uint8Array)[]): Buffer {
  return Buffer.concat(
    fields.flatMap((field) => {
      const length = Buffer.alloc(4);
      length.writeUInt32BE(Buffer.byteLength(field));

      return [length, Buffer.from(field)];
    }),
  );
}

export function padWithZeros(bytes: Buffer, length: number): Buffer {
  return Buffer.concat([Buffer.alloc(length - bytes.length), bytes]);
}
