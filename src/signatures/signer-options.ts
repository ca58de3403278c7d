/** The limits that the options on a line of `allowed_signers` put on its key. */
export interface SignerOptions {
  readonly namespaces?: readonly string[];
  readonly validAfter?: number;
  readonly validBefore?: number;
}

const timePattern = /^(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?)?(?:Z|UTC)?$/i;

/** Returns the options, or a message that says what is wrong with them. */
export function parseOptions(text: string): SignerOptions | string {
  const options: { -readonly [K in keyof SignerOptions]: SignerOptions[K] } = {};

  for (const option of text.match(/(?:"[^"]*"|[^,])+/g) ?? []) {
    if (option.toLowerCase() === "cert-authority")
      return "cert-authority is not supported. List each signer's own key.";

    const [, given, value = ""] = /^(namespaces|valid-after|valid-before)="([^"]*)"$/i.exec(option) ?? [];
    if (!given)
      return 'The options are namespaces="…", valid-after="…" and valid-before="…", with the quotes.';

    const name = given.toLowerCase();
    const member = name === "namespaces" ? name : name === "valid-after" ? "validAfter" : "validBefore";
    if (member in options) return `${name} is given twice. Remove one.`;

    if (member === "namespaces") options.namespaces = value.split(",");
    else options[member] = parseTime(value);
    if (Number.isNaN(options[member])) return `${name} is no time. Write YYYYMMDD or YYYYMMDDHHMMSS, in UTC.`;
  }

  const { validAfter = -Infinity, validBefore = Infinity } = options;

  return validBefore > validAfter ? options : "valid-before must be later than valid-after.";
}

export function allowsNamespace({ namespaces = ["*"] }: SignerOptions, namespace: string): boolean {
  const denied = namespaces.some(
    (entry) => entry.startsWith("!") && matchesWildcard(entry.slice(1), namespace),
  );

  return !denied && namespaces.some((entry) => matchesWildcard(entry, namespace));
}

export function allowsTime(
  { validAfter = -Infinity, validBefore = Infinity }: SignerOptions,
  at: number,
): boolean {
  return at >= validAfter && at <= validBefore;
}

/**
 * Reads the time as UTC, because a plan must mean the same on every machine. Returns NaN if it is invalid.
 */
function parseTime(text: string): number {
  const [, year, month, day, hour = "00", minute = "00", second = "00"] = timePattern.exec(text) ?? [];
  const iso = `${year}-${month}-${day}T${hour}:${minute}:${second}.000Z`;

  return new Date(iso).toJSON() === iso ? Date.parse(iso) : Number.NaN;
}

/**
 * Matches OpenSSH's `*` and `?` without backtracking. `ends` holds every offset the pattern can have reached.
 */
function matchesWildcard(pattern: string, text: string): boolean {
  let ends = [0];

  for (const sign of pattern) {
    const [least] = ends;
    if (least === undefined) return false;

    ends =
      sign === "*"
        ? Array.from({ length: text.length - least + 1 }, (_, more) => least + more)
        : ends
            .filter((end) => end < text.length && (sign === "?" || sign === text[end]))
            .map((end) => end + 1);
  }

  return ends.includes(text.length);
}
