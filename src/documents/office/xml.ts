import { SaxesParser } from "saxes";
import { Unreadable } from "../unreadable.ts";

/** Names carry no prefix: writers choose their own, and strict and transitional files share the rest. */
export interface Element {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly children: Element[];
  text: string;
}

/** Elements of this name are handed over as they close and not kept, so a large part is never one tree. */
export interface Each {
  readonly name: string;
  visit(element: Element): void;
}

export const maxDepth = 256;
const chunkBytes = 256 * 1024;

export function parseXml(bytes: Uint8Array, each?: Each): Element {
  const reader = xmlReader(each);
  for (let at = 0; at < bytes.length; at += chunkBytes) reader.write(bytes.subarray(at, at + chunkBytes));

  return reader.end();
}

/** As `parseXml`, for bytes that come in pieces. */
export function xmlReader(each?: Each): { write(bytes: Uint8Array): void; end(): Element } {
  const top: Element = { name: "", attributes: {}, children: [], text: "" };
  const open = [top];
  const current = () => open.at(-1) as Element;
  const addText = (text: string) => {
    current().text += text;
  };

  // It expands no entities beyond XML's own five, and fetches nothing.
  const parser = new SaxesParser();
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("opentag", ({ name, attributes }) => {
    if (open.length > maxDepth) throw new Unreadable(`the file is nested more than ${maxDepth} levels deep`);
    open.push({ name: name.slice(name.indexOf(":") + 1), attributes, children: [], text: "" });
  });
  parser.on("closetag", () => {
    const element = open.pop() as Element;

    // A fallback repeats, for older programs, the content of the choice before it.
    if (element.name === each?.name) each.visit(element);
    else if (element.name !== "Fallback" || !child(current(), "Choice")) current().children.push(element);
  });

  const decoder = new TextDecoder("utf-8", { fatal: true });

  return {
    write: (bytes) => parser.write(decoder.decode(bytes, { stream: true })),

    end() {
      parser.close();
      return top.children[0] as Element;
    },
  };
}

/** The first element down this path of names. */
export function child(element: Element | undefined, ...path: string[]): Element | undefined {
  return path.reduce((parent, name) => parent?.children.find((each) => each.name === name), element);
}

/** The outermost elements with one of these names, in document order. */
export function within(element: Element | undefined, ...names: string[]): Element[] {
  return (
    element?.children.flatMap((each) => (names.includes(each.name) ? each : within(each, ...names))) ?? []
  );
}

/** An attribute in a namespace, such as `w:val` or `r:id`, under whatever prefix. */
export function prefixed(element: Element | undefined, name: string): string | undefined {
  return Object.entries(element?.attributes ?? {}).find(([key]) => key.endsWith(`:${name}`))?.[1];
}

export function isOn(flag: string | undefined): boolean {
  return flag === "1" || flag === "true";
}
