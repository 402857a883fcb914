import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
} from "@tanstack/virtual-core";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatCount } from "../lib/format";
import type { Column } from "./table";

const ROW_PIXELS = 36;
/** Browsers cap the height of an element, Firefox at 17 million pixels. */
const MOST_ROWS = 400_000;

export interface GridColumn<Row> extends Column<Row> {
  /** The least, in pixels. */
  width: number;
  /** Its share of the spare width. */
  grow?: number;
  heading?: ComponentChildren;
  sorted?: "ascending" | "descending";
}

interface GridProps<Row> {
  label: string;
  columns: GridColumn<Row>[];
  count: number;
  /** Undefined for a row that is still on its way. */
  rowAt: (index: number) => Row | undefined;
  onView?: (first: number, last: number) => void;
  classOf?: (row: Row) => string;
}

function useVirtualRows(count: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const [, setRenders] = useState(0);
  const options = {
    count,
    overscan: 5,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PIXELS,
    onChange: () => setRenders((renders) => renders + 1),
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLDivElement, Element>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());
  return { scroller, items: virtualizer.getVirtualItems() };
}

/** For lists of any length: it renders only the rows in view. */
export function Grid<Row>({ label, columns, count, rowAt, onView, classOf }: GridProps<Row>) {
  const reachable = Math.min(count, MOST_ROWS);
  const { scroller, items } = useVirtualRows(reachable);
  const first = items[0]?.index ?? 0;
  const last = items.at(-1)?.index ?? 0;
  useEffect(() => onView?.(first, last), [onView, first, last]);

  const layout = {
    "--columns": columns.map(({ width, grow = 0 }) => `minmax(${width}px, ${grow}fr)`).join(" "),
    "--rows": String(reachable),
    "--row": `${ROW_PIXELS}px`,
    "--width": `${columns.reduce((sum, { width }) => sum + width, 0)}px`,
  };
  const renderRow = (index: number, start: number) => {
    const row = rowAt(index);
    return (
      <div
        key={index}
        role="row"
        aria-rowindex={index + 2}
        class={row === undefined ? "pending" : classOf?.(row)}
        style={{ top: `${start}px` }}
      >
        {row !== undefined &&
          columns.map(({ cell, numeric }, place) => (
            <div key={place} role="cell" class={numeric ? "numeric" : ""}>
              {cell(row)}
            </div>
          ))}
      </div>
    );
  };
  return (
    <>
      <div
        ref={scroller}
        class="grid"
        role="table"
        aria-label={label}
        aria-rowcount={count + 1}
        tabIndex={0}
        style={layout}
      >
        <div role="row" class="heading">
          {columns.map(({ title, heading, numeric, sorted }, place) => (
            <div
              key={place}
              role="columnheader"
              aria-sort={sorted}
              class={numeric ? "numeric" : ""}
            >
              {heading ?? title}
            </div>
          ))}
        </div>
        <div role="rowgroup" style={{ height: `${reachable * ROW_PIXELS}px` }}>
          {items.map(({ index, start }) => renderRow(index, start))}
        </div>
      </div>
      {count > reachable && (
        <p class="quiet">
          Scrolling reaches the first {formatCount(reachable)}. Narrow the list to see the others.
        </p>
      )}
    </>
  );
}
