const entities: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** What stands inside each element of that name. S3's answers nest no element in its like. */
export function elementsOf(xml: string, name: string): string[] {
  return Array.from(xml.matchAll(new RegExp(`<${name}>(.*?)</${name}>`, "gs")), ([, inside = ""]) => inside);
}

export function textOf(xml: string, name: string): string {
  return (elementsOf(xml, name)[0] ?? "").replace(/&(#?)(\w+);/g, (whole, isNumber, word: string) =>
    isNumber ? String.fromCodePoint(Number(`0${word}`)) : (entities[word] ?? whole),
  );
}
