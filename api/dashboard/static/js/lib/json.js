// JSON that keeps every digit. Not every browser gives a reviver the source text, so numbers that a double
// would alter pass through JSON.parse and JSON.stringify as strings with an unguessable prefix.

const PREFIX = `exact-${crypto.getRandomValues(new Uint32Array(4)).join("-")}:`;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const DISGUISED = new RegExp(`"${PREFIX}([^"]+)"`, "g");

export class ExactNumber {
  constructor(digits) {
    this.digits = digits;
  }

  toString() {
    return this.digits;
  }

  toJSON() {
    return PREFIX + this.digits;
  }
}

export function parse(text) {
  // Throws on bad JSON, with positions in the text as it was given.
  const plain = JSON.parse(text);
  const disguised = text.replace(STRING_OR_NUMBER, (token) =>
    token[0] === '"' || String(Number(token)) === token ? token : `"${PREFIX}${token}"`,
  );
  if (disguised === text) return plain;
  return JSON.parse(disguised, (_, value) =>
    typeof value === "string" && value.startsWith(PREFIX)
      ? new ExactNumber(value.slice(PREFIX.length))
      : value,
  );
}

export function stringify(value, indent) {
  return JSON.stringify(value, null, indent).replace(DISGUISED, "$1");
}
