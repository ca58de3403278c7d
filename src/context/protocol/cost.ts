/** What the protocol charges for content: a token for every four UTF-8 bytes, rounded up. */
export function tokenCostOf(content: string | undefined): number {
  return Math.ceil(Buffer.byteLength(content ?? "") / 4);
}
