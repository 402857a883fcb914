import { textOf, type Json, type JsonObject } from "../lib/json";
import { useGet, type Loading } from "./load";

/** The hub's declaration of one key. */
export interface Setting {
  name: string;
  kind:
    "text" | "boolean" | "integer" | "number" | "duration" | "size" | "texts" | "numbers" | "map";
  help: string;
  default: string | null;
  required: boolean;
  secret: boolean;
  choices: string[];
}

export interface Kind {
  type: string;
  help: string;
  settings: Setting[];
}

export interface Declarations {
  sources: (Kind & { tag_settings: Setting[] })[];
  job: Setting[];
  destinations: (Kind & { formats: string[] })[];
  table: Setting[];
  column: Setting[];
  formats: Kind[];
  subscriptions: Kind[];
}

export function useDeclarations(): Loading<Declarations> {
  return useGet<Declarations>("/weir/v1/settings");
}

/** What a form's fields hold, as typed. Null removes a stored secret. */
export type Draft = Record<string, string | null>;

/** Looks empty, but is saved: no streams is not the same as no `streams`. */
const GIVEN_EMPTY = "\n";

function fieldText(value: Json): string {
  if (Array.isArray(value)) return value.map(textOf).join("\n");
  if (value?.constructor !== Object) return textOf(value);
  return Object.entries(value as JsonObject)
    .map(([name, entry]) => `${name} = ${textOf(entry)}`)
    .join("\n");
}

export function draftOf(settings: JsonObject): Draft {
  return Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [key, fieldText(value) || GIVEN_EMPTY]),
  );
}

function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Lines of `name = value`. */
export function mapOf(text: string, what: string): Record<string, string> {
  return Object.fromEntries(
    linesOf(text).map((line, index) => {
      const [, name, value] = /^([^=]+?)\s*=\s*(.*)$/.exec(line) ?? [];
      if (name === undefined || value === undefined)
        throw new Error(`${what}: line ${index + 1} is not of the form name = value`);
      return [name, value];
    }),
  );
}

/** The body of a request. The hub reads numbers from text, and checks them. */
export function settingsOf(draft: Draft, declared: Setting[]): JsonObject {
  const settings: JsonObject = {};
  for (const { name, kind } of declared) {
    const text = draft[name];
    if (text === null) settings[name] = null;
    if (!text) continue;
    if (kind === "texts" || kind === "numbers") settings[name] = linesOf(text);
    else if (kind === "map") settings[name] = mapOf(text, name);
    else settings[name] = text === GIVEN_EMPTY ? "" : text;
  }
  return settings;
}
