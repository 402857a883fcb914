import { send } from "../../api/client";
import { fetchPage, usePaged } from "../../api/paged";
import {
  AGE_COLUMN,
  listOf,
  measuresOf,
  paceOf,
  rowsPath,
  UPDATED_COLUMN,
  type LiveTable,
  type TableColumn,
} from "../../api/tables";
import { download } from "../../lib/files";
import { formatSpan, formatTime, isTime, plural } from "../../lib/format";
import type { Json, JsonObject } from "../../lib/json";
import { go, hrefWith, param } from "../../lib/route";
import { Action } from "../../ui/action";
import { choicesOf, Picker } from "../../ui/fields";
import { Grid, type GridColumn } from "../../ui/grid";
import { Icon } from "../../ui/icon";
import { Empty, Loaded } from "../../ui/states";
import { shown } from "../../ui/table";
import { Filters } from "./filters";

const AGGREGATES: [string, string][] = [
  ["avg", "Average"],
  ["sum", "Sum"],
  ["min", "Minimum"],
  ["max", "Maximum"],
];
/** A row has the class of the first that it is younger than, in seconds. */
const AGES: [number, string, string][] = [
  [2, "fresh", "under 2 s"],
  [10, "recent", "under 10 s"],
  [60, "aged", "under 1 min"],
  [Infinity, "stale", "older"],
];
const WIDTHS = { number: 110, text: 150, time: 290 };
const TITLES = new Map([
  [AGE_COLUMN, "Age"],
  [UPDATED_COLUMN, "Updated"],
]);

function ageClass(row: JsonObject, table: LiveTable): string {
  const time = row[table.time_column ?? ""];
  const seconds =
    typeof time === "string" ? (Date.now() - Date.parse(time)) / 1000 : row[AGE_COLUMN];
  return typeof seconds === "number" ? (AGES.find(([below]) => seconds < below)?.[1] ?? "") : "";
}

function cellText(name: string, value: Json | undefined): string {
  if (name === UPDATED_COLUMN && isTime(value)) return formatTime(Date.parse(value));
  if (typeof value !== "number") return shown(value);
  if (name === AGE_COLUMN) return formatSpan(value);
  // Sums and averages gather digits that mean nothing.
  const isRounded = /^(avg|sum)\(/.test(name) && !Number.isInteger(value);
  return String(isRounded ? Number(value.toPrecision(8)) : value);
}

function gridColumn({ name, type }: TableColumn): GridColumn<JsonObject> {
  const sorted =
    param("sort") !== name ? undefined : param("order") === "desc" ? "descending" : "ascending";
  const title = TITLES.get(name) ?? name;
  return {
    title,
    sorted,
    width: Math.max(WIDTHS[type], Math.min(280, 8 * title.length + 44)),
    grow: type === "text" ? 2 : 1,
    numeric: type === "number",
    heading: (
      <a
        href={hrefWith({
          sort: sorted === "descending" ? null : name,
          order: sorted === "ascending" ? "desc" : null,
        })}
      >
        {title}
        {sorted && <Icon name={sorted === "ascending" ? "up" : "down"} />}
      </a>
    ),
    cell: (row) => cellText(name, row[name]),
  };
}

/** The columns to show, and the parameters that ask for them. */
function viewOf(table: LiveTable) {
  const group = table.columns.find(({ name }) => name === param("group"));
  const aggregate = param("aggregate") || "avg";
  const measures = measuresOf(table)
    .filter((name) => name !== AGE_COLUMN && name !== group?.name)
    .map((name) => `${aggregate}(${name})`);
  const count = group?.name.toLowerCase() === "count" ? "count()" : "count";
  const columns = group
    ? [group, ...[count, ...measures].map((name): TableColumn => ({ name, type: "number" }))]
    : table.columns;
  const sort = columns.some(({ name }) => name === param("sort"))
    ? listOf([`${param("sort")} ${param("order") || "asc"}`])
    : !group && table.time_column !== null
      ? listOf([`${table.time_column} desc`, ...table.id_columns])
      : null;
  return {
    group,
    aggregate,
    columns,
    query: { sort, ...(group && { group: listOf([group.name]), aggregate: listOf(measures) }) },
  };
}

/** The hub sorts, filters and groups, and sends only the rows in view. */
export function Rows({ table }: { table: LiveTable }) {
  const { group, aggregate, columns, query } = viewOf(table);
  const key = rowsPath(table, query);
  const rows = usePaged<JsonObject>(
    key,
    (skip, count, signal) => fetchPage(rowsPath(table, { ...query, skip, count }), signal),
    paceOf(table),
  );
  const hasAge =
    !group && (table.time_column !== null || columns.some(({ name }) => name === AGE_COLUMN));
  const exportRows = async () =>
    download(
      `${table.name}.csv`,
      await (await send("GET", rowsPath(table, query, "rows.csv"))).blob(),
    );
  const groupable = table.columns.map(({ name }) => name).filter((name) => !TITLES.has(name));
  return (
    <>
      <div class="toolbar">
        <Filters table={table} />
        <Picker
          label="Group by"
          value={group?.name ?? ""}
          choices={[["", "Nothing"], ...choicesOf(groupable)]}
          onChange={(name) => go(hrefWith({ group: name }))}
        />
        {group && (
          <Picker
            label="Show"
            value={aggregate}
            choices={AGGREGATES}
            onChange={(name) => go(hrefWith({ aggregate: name }))}
          />
        )}
        <span class="end">
          <Action label="Export CSV" icon="download" run={exportRows} />
        </span>
      </div>
      <Loaded from={rows}>
        {({ total }) =>
          total === 0 ? (
            <Empty
              icon="tables"
              title={table.rows > 0 ? "No row passes the filters" : "Waiting for the first message"}
            />
          ) : (
            <>
              <Grid
                key={key}
                label="Rows"
                columns={columns.map(gridColumn)}
                count={total}
                rowAt={rows.rowAt}
                onView={rows.show}
                classOf={(row) => (hasAge ? ageClass(row, table) : "")}
              />
              <div class="toolbar quiet">
                {plural(total, group ? "group" : "row")}
                {hasAge && (
                  <span class="legend end">
                    Age
                    {AGES.map(([, name, label]) => (
                      <span key={name} class={name}>
                        {label}
                      </span>
                    ))}
                  </span>
                )}
              </div>
            </>
          )
        }
      </Loaded>
    </>
  );
}
