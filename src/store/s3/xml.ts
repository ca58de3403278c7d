// Just enough XML parsing for S3's responses.

const entities: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** The content of each element of that name. S3 never nests an element in one of the same name. */
export function findElements(xml: string, name: string): string[] {
  return Array.from(xml.matchAll(new RegExp(`<${name}>(.*?)</${name}>`, "gs")), ([, inside = ""]) => inside);
}

export function readElementText(xml: string, name: string): string {
  return (findElements(xml, name)[0] ?? "").replace(/&(#?)(\w+);/g, (whole, isNumber, word: string) =>
    isNumber ? String.fromCodePoint(Number(`0${word}`)) : (entities[word] ?? whole),
  );
}
