import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { fixture, pdfOf } from "../../test/support/documents.ts";
import { createExtractor } from "./extractor.ts";
import { createReaderPool } from "./reader/pool.ts";

const mebibyte = 2 ** 20;
const terms = fixture("terms.docx");

function scratch() {
  const folder = fs.mkdtempSync(join(tmpdir(), "proviso-extract-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));

  return folder;
}

test("callers that ask for one file share one extraction, but not across formats", async () => {
  const { extract } = createExtractor({});
  const [first, second] = await Promise.all([extract(terms), extract(terms)]);

  expect(first.value.format).toBe("docx");
  expect(second).toBe(first);
  expect(await extract({ ...terms, format: "xlsx" })).toHaveProperty("fault");
});

test("a cached extraction is used as it is, and a damaged one is made again", async () => {
  const cacheFolder = scratch();
  const fresh = () => createExtractor({ cacheFolder }).extract(terms);
  const first = await fresh();
  const path = join(cacheFolder, fs.readdirSync(cacheFolder)[0]);
  const [entry, { ino }] = [fs.readFileSync(path, "utf8"), fs.statSync(path)];

  expect(await fresh()).toEqual(first);
  expect(fs.statSync(path).ino).toBe(ino);

  for (const damaged of [entry.replace("thirty", "ninety"), entry.slice(0, 100), ""]) {
    fs.writeFileSync(path, damaged);
    expect(await fresh()).toEqual(first);
    expect(fs.readFileSync(path, "utf8")).toBe(entry);
  }
});

test.each([
  ["project/terms.docx", true],
  ["project/.secrets/terms.docx", false],
  ["terms.docx", false],
])("the text of %s is cached: %s", async (name, isCached) => {
  const root = scratch();
  const [cacheFolder, path] = [join(root, "project/.proviso/extractions"), join(root, name)];
  fs.mkdirSync(join(root, "project/.secrets"), { recursive: true });
  fs.writeFileSync(path, terms.bytes);

  expect((await createExtractor({ cacheFolder }).extract({ ...terms, path })).value.format).toBe("docx");
  expect(fs.existsSync(cacheFolder)).toBe(isCached);
});

test("a cache folder that cannot be made changes nothing", async () => {
  const cacheFolder = join(scratch(), "file");
  fs.writeFileSync(cacheFolder, "");

  expect((await createExtractor({ cacheFolder }).extract(terms)).value.format).toBe("docx");
});

test("one caller's stop does not fail another that wants the same file", async () => {
  const { extract } = createExtractor({});
  const controller = new AbortController();
  const both = Promise.all([extract(terms, controller.signal), extract(terms)]);
  controller.abort();

  expect(await both).toMatchObject([{ transient: true }, { value: { format: "docx" } }]);
});

test("more files than there are readers each get their own result", async () => {
  const { extract } = createExtractor({});
  const words = ["one", "two", "three", "four", "five", "six"];
  const all = await Promise.all(
    words.map((word) => extract(pdfOf(Buffer.from(`BT /F 9 Tf 9 9 Td (${word}) Tj ET`)))),
  );

  expect(all.map(({ value }) => value.pages[0].text)).toEqual(words);
});

test("a read that takes too long is a fault that may pass", async () => {
  const read = createReaderPool({ timeMs: 1, memoryBytes: 1024 * mebibyte });

  expect(await read(terms)).toEqual({
    fault: "reading the file took more than 0.001 s",
    transient: true,
  });
});

test("a PDF stream that inflates past the memory limit ends only its reader", async () => {
  const stream = deflateSync(Buffer.alloc(256 * mebibyte), { level: 1 });
  const read = createReaderPool({ timeMs: 170_000, memoryBytes: 256 * mebibyte });

  expect(await read(pdfOf(stream, { filter: "/Filter/FlateDecode" }))).toEqual({
    fault: "reading the file took more than 256 MiB of memory",
  });
});
