import { gzipSync } from "node:zlib";
import { strToU8, zipSync } from "fflate";
import { packTar } from "modern-tar";
import { expect, test } from "vitest";
import { mediaOf } from "../../../test/support/documents.ts";
import { unpack } from "./unpack.ts";

const zip = (files) =>
  mediaOf(
    "zip",
    zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)]))),
  );

async function tar(files, extra = []) {
  const entries = Object.entries(files).map(([name, body]) => ({
    header: { name, size: body.length },
    body,
  }));

  return mediaOf("tar_gz", gzipSync(await packTar([...entries, ...extra])));
}

const texts = ({ value }) => value.map(({ path, bytes }) => [path, Buffer.from(bytes).toString()]);

test.each([zip, tar])("an archive gives its files under plain paths (%#)", async (pack) => {
  const long = `${"folder/".repeat(40)}b.txt`;

  expect(texts(await unpack(await pack({ "./a.txt": "one", [long]: "two", empty: "" })))).toEqual([
    ["a.txt", "one"],
    [long, "two"],
    ["empty", ""],
  ]);
});

test("a zip whose content was altered is damaged, though its sizes are right", async () => {
  const bytes = Buffer.from(zipSync({ a: strToU8("total: 9000") }, { level: 0 }));
  bytes.write("1", bytes.indexOf("9000"));

  expect((await unpack(mediaOf("zip", bytes))).fault).toMatch(/damaged/);
});

test("a name in UTF-8 is read as such, though the zip does not say so", async () => {
  const bytes = Buffer.from(zipSync({ "März.txt": strToU8("one") }));
  bytes.writeUInt16LE(0, bytes.indexOf("PK\x01\x02") + 8);

  expect(texts(await unpack(mediaOf("zip", bytes)))).toEqual([["März.txt", "one"]]);
});

test("links are left out", async () => {
  const link = { header: { name: "link", type: "symlink", linkname: "a", size: 0 } };

  expect(texts(await unpack(await tar({ a: "one" }, [link])))).toEqual([["a", "one"]]);
});

test.each([zip, tar])("bombs, escapes and doubled names are refused (%#)", async (pack) => {
  const faultOf = async (files) => (await unpack(await pack(files))).fault;
  const many = Object.fromEntries(Array.from({ length: 10_001 }, (_, index) => [`${Math.sin(index)}`, ""]));

  expect(await faultOf({ a: "0".repeat(3_000_000) })).toMatch(/100 times its size/);
  expect(await faultOf(many)).toMatch(/10000 entries/);
  expect(await faultOf({ "../a": "x" })).toContain("../a");
  expect(await faultOf({ a: "x", "./a": "y" })).toMatch(/twice/);
});

test("a zip bomb is refused by what it inflates to, whatever its directory claims", async () => {
  const bytes = Buffer.from(zip({ a: "0".repeat(3_000_000) }).bytes);
  bytes.writeUInt32LE(10, 22);
  bytes.writeUInt32LE(10, bytes.lastIndexOf("PK\x01\x02") + 24);

  expect((await unpack(mediaOf("zip", bytes))).fault).toMatch(/100 times its size/);
});

test("a cut archive, or gzip of something else, is a fault", async () => {
  const { bytes } = await tar({ a: "one" });

  expect((await unpack(mediaOf("tar_gz", bytes.subarray(0, 40)))).fault).toMatch(/damaged/);
  expect((await unpack(mediaOf("tar_gz", gzipSync("words ".repeat(200))))).fault).toMatch(/not tar_gz/);
  expect((await unpack(mediaOf("tar_gz", gzipSync("words")))).fault).toMatch(/not tar_gz/);
});
