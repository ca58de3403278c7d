/** The protocol's token cost of content: one token for every four UTF-8 bytes, rounded up. */
export function computeTokenCost(content: string | undefined): number {
  return Math.ceil(Buffer.byteLength(content ?? "") / 4);
}
