import { isSafeNumber, LosslessNumber, parse, stringify } from "lossless-json";

/** A number that a double would round is a LosslessNumber, which keeps its digits. */
export type Json = string | number | boolean | null | LosslessNumber | Json[] | JsonObject;
export interface JsonObject {
  [name: string]: Json;
}

// Only such a run of digits can be rounded, and the browser's parser is many times faster.
const LONG_NUMBER = /[\d.]{16}/;

export function parseJson(text: string): Json {
  if (!LONG_NUMBER.test(text)) return JSON.parse(text) as Json;
  return parse(text, null, (digits) =>
    isSafeNumber(digits) ? Number(digits) : new LosslessNumber(digits),
  ) as Json;
}

export function writeJson(value: unknown, indent?: number): string {
  return stringify(value, null, indent) ?? "";
}

/** Text as it is, nothing for null, and anything else as JSON. */
export function textOf(value: Json | undefined): string {
  if (typeof value === "string") return value;
  return value === null || value === undefined ? "" : writeJson(value);
}

export function isNumber(value: Json | undefined): boolean {
  return typeof value === "number" || value instanceof LosslessNumber;
}
