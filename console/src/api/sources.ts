import { url } from "./client";
import type { Setting } from "./settings";
import type { JsonObject } from "../lib/json";

/** A saved source, as its administrator sees it. */
export interface Source {
  name: string;
  settings: JsonObject;
  tagSettings: Setting[];
  /** False for one of the configuration file. */
  editable: boolean;
}

export interface Tag extends JsonObject {
  name: string;
}

export function sourcePath(name: string): string {
  return url`/weir/v1/sources/${name}`;
}
