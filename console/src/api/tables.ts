import type { JsonObject } from "../lib/json";
import { queryOf, route, type Params } from "../lib/route";
import { url } from "./client";
import type { TableStatus } from "./status";

export const UPDATED_COLUMN = "_LastUpdateTime";
export const AGE_COLUMN = "_LastUpdateAge";

export interface TableColumn {
  name: string;
  type: "number" | "text" | "time";
}

export interface LiveTable extends TableStatus {
  origin: "file" | "api";
  subscription: string | null;
  id_columns: string[];
  time_column: string | null;
  window: string | null;
  realtime_limit: string;
  parameters: Record<string, string>;
  columns: TableColumn[];
  /** Only for the hub's administrators. */
  settings?: JsonObject;
}

export function tablePath(name: string): string {
  return url`/weir/v1/tables/${name}`;
}

/** For `sort`, `group` and `aggregate`, whose items are between commas. */
export function listOf(names: string[]): string {
  return names.map((name) => `"${name.replaceAll('"', '""')}"`).join();
}

/** The rows that pass the filters and parameters in the page's address. */
export function rowsPath(table: LiveTable, params: Params, ending = "rows"): string {
  const given = route.value.params;
  const chosen = new URLSearchParams([...given].filter(([name]) => name.startsWith("param.")));
  const filter = given
    .getAll("filter")
    .map((term) => `(${term})`)
    .join(" and ");
  return `${tablePath(table.name)}/${ending}${queryOf({ filter, ...params }, chosen)}`;
}

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Of a duration as the hub writes it, such as 1h30m. */
export function millisecondsIn(duration: string): number {
  return [...duration.matchAll(/([\d.]+)([a-zµ]+)/g)].reduce(
    (sum, [, count, unit = ""]) => sum + Number(count) * (UNITS[unit] ?? 0),
    0,
  );
}

/** The table's real-time limit, but no faster than eyes can follow. */
export function paceOf(table: LiveTable): number {
  return Math.max(100, millisecondsIn(table.realtime_limit));
}

export function measuresOf(table: LiveTable): string[] {
  return table.columns
    .filter(({ name, type }) => type === "number" && !table.id_columns.includes(name))
    .map(({ name }) => name);
}
