// What is extracted from a document. Cards read these members by name, so the names are fixed.
import type { Json } from "../core/json.ts";

/** The version of the output's shape, as provenance gives it. */
export const extractorVersion = "wyrd-extract/1";

/** The kinds of content that a document can have. Each is named after the member that holds it. */
interface Contents {
  pages: readonly Page[];
  slides: readonly Slide[];
  blocks: readonly Block[];
  sheets: readonly Sheet[];
  rows: Rows;
  value: Json;
  text: string;
}

export type ContentKind = keyof Contents;

// The types below are aliases, because an interface is not assignable to `JsonObject`.

export type DocumentContent<Kind extends ContentKind = ContentKind> = {
  [Each in Kind]: { readonly [Member in Each]: Contents[Member] };
}[Kind];

/** The output of an `extract` step. `format` names a row of the table in `formats.ts`. */
export type Extraction = { readonly format: string } & DocumentContent;

export type Rows = readonly (readonly string[])[];

export type Page = { readonly number: number; readonly text: string };

export type Slide = {
  readonly number: number;
  readonly title: string | null;
  readonly paragraphs: readonly string[];
  readonly tables: readonly { readonly rows: Rows }[];
  readonly notes: string;
};

export type Block =
  | { readonly kind: "paragraph"; readonly text: string; readonly style: string | null }
  | { readonly kind: "table"; readonly rows: Rows };

export type Sheet = { readonly name: string; readonly cells: readonly ExtractedCell[] };

export type ExtractedCell = {
  readonly address: string;
  readonly value: string | number | boolean | null;
  readonly formula: string | null;
  readonly error: string | null;
};
