import { useLoad } from "../../api/load";
import { fetchPage, type Page } from "../../api/paged";
import {
  listOf,
  measuresOf,
  millisecondsIn,
  paceOf,
  rowsPath,
  type LiveTable,
} from "../../api/tables";
import { formatCount, millisecondsOf, zoneName } from "../../lib/format";
import { textOf, type JsonObject } from "../../lib/json";
import { go, hrefWith, param } from "../../lib/route";
import { choicesOf, Picker } from "../../ui/fields";
import { Card } from "../../ui/page";
import { Plot, type Line } from "../../ui/plot";
import { Empty, Loaded } from "../../ui/states";
import { Filters } from "./filters";

const MOST_ROWS = 20_000;
const MOST_LINES = 12;

/** A line for each id, from rows that come newest first. */
function chartOf(table: LiveTable, measure: string, { rows, total }: Page<JsonObject>) {
  const timeOf = (row: JsonObject | undefined) =>
    millisecondsOf(textOf(row?.[table.time_column ?? ""]));
  const lines = new Map<string, Line>();
  for (const row of rows.toReversed()) {
    const label = table.id_columns.map((name) => textOf(row[name])).join(" ") || measure;
    const line = lines.get(label) ?? { label, times: [], values: [] };
    lines.set(label, line);
    line.times.push(timeOf(row));
    line.values.push(row[measure] === null ? null : Number(textOf(row[measure])));
  }
  const to = timeOf(rows[0]);
  const from =
    table.window === null
      ? Math.min(timeOf(rows.at(-1)), to - 1000)
      : to - millisecondsIn(table.window);
  const notes = [
    total > rows.length && `the newest ${formatCount(rows.length)} of ${formatCount(total)} rows`,
    lines.size > MOST_LINES && `${MOST_LINES} of ${formatCount(lines.size)} ids`,
  ].filter(Boolean);
  const inOrder = [...lines.values()].sort((a, b) => a.label.localeCompare(b.label));
  return { lines: inOrder.slice(0, MOST_LINES), span: { from, to }, notes };
}

export function TimeChart({ table }: { table: LiveTable }) {
  const measures = measuresOf(table);
  const measure = measures.find((name) => name === param("value")) ?? measures[0] ?? "";
  const path = rowsPath(table, {
    sort: listOf([`${table.time_column ?? ""} desc`]),
    count: MOST_ROWS,
  });
  const chart = useLoad(
    path + measure,
    async (signal) => chartOf(table, measure, await fetchPage(path, signal)),
    {
      every: Math.max(500, paceOf(table)),
    },
  );
  return (
    <>
      <div class="toolbar">
        <Filters table={table} />
        <Picker
          label="Draw"
          value={measure}
          choices={choicesOf(measures)}
          onChange={(value) => go(hrefWith({ value }))}
        />
      </div>
      <Loaded from={chart}>
        {({ lines, span, notes }) =>
          lines.length === 0 ? (
            <Empty icon="streams" title="No rows to draw" />
          ) : (
            <Card>
              <Plot {...{ lines, span }} height={440} />
              <small>
                Times are in {zoneName(span.to)}.
                {notes.length > 0 &&
                  ` This shows ${notes.join(", and ")}; add a filter to see others.`}
              </small>
            </Card>
          )
        }
      </Loaded>
    </>
  );
}
