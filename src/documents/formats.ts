const extractableFormats = [
  "pdf",
  "pptx",
  "docx",
  "xlsx",
  "csv",
  "json",
  "text",
  "markdown",
  "html",
] as const;

const imageFormats = ["png", "jpeg", "gif", "webp"] as const;

export const mediaFormats = [
  ...extractableFormats,
  ...imageFormats,
  "doc",
  "xls",
  "ppt",
  "tar_gz",
  "zip",
] as const;

export type ExtractableFormat = (typeof extractableFormats)[number];

export type MediaFormat = (typeof mediaFormats)[number];

const office = "application/vnd.openxmlformats-officedocument";

/** For each format, its MIME types and its file endings. The first of each is the usual one. */
const names: Readonly<Record<MediaFormat, readonly [readonly string[], readonly string[]]>> = {
  pdf: [["application/pdf"], ["pdf"]],
  pptx: [[`${office}.presentationml.presentation`], ["pptx"]],
  docx: [[`${office}.wordprocessingml.document`], ["docx"]],
  xlsx: [[`${office}.spreadsheetml.sheet`], ["xlsx", "xlsm"]],
  csv: [["text/csv"], ["csv", "tsv"]],
  json: [["application/json"], ["json"]],
  text: [["text/plain"], ["txt", "text", "log"]],
  markdown: [
    ["text/markdown", "text/x-markdown"],
    ["md", "markdown"],
  ],
  html: [["text/html"], ["html", "htm"]],
  png: [["image/png"], ["png"]],
  jpeg: [
    ["image/jpeg", "image/jpg"],
    ["jpg", "jpeg"],
  ],
  gif: [["image/gif"], ["gif"]],
  webp: [["image/webp"], ["webp"]],
  doc: [["application/msword"], ["doc"]],
  xls: [["application/vnd.ms-excel"], ["xls"]],
  ppt: [["application/vnd.ms-powerpoint"], ["ppt"]],
  tar_gz: [
    ["application/gzip", "application/x-gzip", "application/x-gtar"],
    ["tar.gz", "tgz"],
  ],
  zip: [["application/zip", "application/x-zip-compressed"], ["zip"]],
};

/** The format of a short name or a MIME type. */
export function formatNamed(name: string): MediaFormat | undefined {
  return mediaFormats.find((format) => format === name || names[format][0].includes(name.toLowerCase()));
}

export function formatOfFile(filename: string): MediaFormat | undefined {
  const name = filename.toLowerCase();

  return mediaFormats.find((format) => names[format][1].some((ending) => name.endsWith(`.${ending}`)));
}

export function mimeTypeOf(format: MediaFormat): string {
  return names[format][0][0] as string;
}

export function isExtractable(format: MediaFormat): format is ExtractableFormat {
  return (extractableFormats as readonly string[]).includes(format);
}

export function isImage(format: MediaFormat): boolean {
  return (imageFormats as readonly string[]).includes(format);
}
