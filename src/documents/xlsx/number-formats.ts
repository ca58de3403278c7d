// Dates, times and zero-padded codes are stored as numbers. A cell's number format says which it is.
import type { PackagePart } from "../office/package.ts";
import { findChild, findDescendants } from "../office/xml.ts";

/** The serial number of 31 December 9999. */
const lastDate = 2_958_465;

/** Reads the format code of each cell style. */
export async function readNumberFormats(workbook: PackagePart): Promise<string[]> {
  const styles = await (await workbook.findByType("styles"))?.read();
  const custom = findDescendants(findChild(styles, "numFmts"), "numFmt").map(({ attributes }) => attributes);
  const codes = new Map(custom.map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));

  return findDescendants(findChild(styles, "cellXfs"), "xf").map(
    ({ attributes: { numFmtId } }) =>
      codes.get(numFmtId)?.slice(0, 255) ?? getBuiltInFormat(Number(numFmtId)),
  );
}

/** Returns a simplified code, because all that matters is whether the format shows a date or a time. */
function getBuiltInFormat(id: number): string {
  if ((id >= 14 && id <= 17) || (id >= 27 && id <= 31) || (id >= 50 && id <= 58)) return "d";
  if (id === 22) return "d h";

  return (id >= 18 && id <= 21) || id === 45 || id === 47 ? "h" : "";
}

/** Turns a date or time into ISO 8601 text, and a zero-padded code into its digits. Other numbers stay. */
export function applyNumberFormat(value: number, format: string, epoch: number): string | number {
  if (/^0{2,}$/.test(format) && Number.isInteger(value) && value >= 0)
    return String(value).padStart(format.length, "0");

  const code = format.replace(/"[^"]*"|[\\_*].|\[[^\]]*\]|general/gi, "");
  const isDuration = /\[(h+|m+|s+)\]/i.test(format);
  if (isDuration || !/[dmyhs]/i.test(code) || value < 0 || value > lastDate) return value;

  const [day = "", time = ""] = new Date(epoch + Math.round(value * 86_400) * 1000)
    .toISOString()
    .split(/[T.]/);
  if (value < 1 && !/[dy]/i.test(code)) return time;

  return time === "00:00:00" && !/h/i.test(code) ? day : `${day}T${time}`;
}
