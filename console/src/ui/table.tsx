import type { ComponentChildren } from "preact";
import { formatTime, isTime } from "../lib/format";
import { textOf, type Json } from "../lib/json";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** Aligned to the right. */
  numeric?: boolean;
}

/** For lists that are short enough to render whole. */
export function Table<Row>(props: {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf?: (row: Row) => string;
}) {
  const { label, columns, rows, keyOf } = props;
  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, numeric }, index) => (
              <th key={index} class={numeric ? "numeric" : ""}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, place) => (
            <tr key={keyOf?.(row) ?? place}>
              {columns.map(({ cell, numeric }, index) => (
                <td key={index} class={numeric ? "numeric" : ""}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A value as it is stored, but for a time, which goes into the chosen zone. */
export function shown(value: Json | undefined): string {
  return isTime(value) ? formatTime(value) : textOf(value);
}
