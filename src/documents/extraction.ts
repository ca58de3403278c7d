import type { Json } from "../core/json.ts";

/** The version of the output's shape, as provenance gives it. */
export const extractorVersion = "wyrd-extract/1";

// These are aliases, since an interface is not assignable to JsonObject.
export type Extraction =
  | { readonly format: "pdf"; readonly pages: readonly Page[] }
  | { readonly format: "pptx"; readonly slides: readonly Slide[] }
  | { readonly format: "docx"; readonly blocks: readonly Block[] }
  | { readonly format: "xlsx"; readonly sheets: readonly Sheet[] }
  | { readonly format: "csv"; readonly rows: Rows }
  | { readonly format: "json"; readonly value: Json }
  | { readonly format: "text" | "markdown" | "html"; readonly text: string };

/** What each format's file exports. It throws `Unreadable` for a file that it cannot read in full. */
export type Extract = (bytes: Uint8Array) => Extraction | Promise<Extraction>;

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

export type Sheet = { readonly name: string; readonly cells: readonly Cell[] };

export type Cell = {
  readonly address: string;
  readonly value: string | number | boolean | null;
  readonly formula: string | null;
  readonly error: string | null;
};
