/** DSSE's pre-authentication encoding (PAE): the bytes that are signed, which include the payload's type. */
export function pae(type: string, body: Uint8Array): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${body.length} `), body]);
}
