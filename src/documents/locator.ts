/** A position in a document, as a citation gives it. Pages, slides and lines count from 1. */
export type Locator =
  | { readonly page: number }
  | { readonly slide: number }
  | { readonly lines: { readonly start: number; readonly end: number } }
  | { readonly json_pointer: string }
  | {
      readonly region: {
        readonly page: number;
        readonly x: number;
        readonly y: number;
        readonly width: number;
        readonly height: number;
      };
    };
