import { useCallback, useRef } from "preact/hooks";
import { jsonOf, send } from "./client";
import { useLoad, type Loading } from "./load";

/** Rows that are fetched on each side of the visible ones, so that scrolling finds them there. */
const MARGIN = 100;

export interface Page<Row> {
  rows: Row[];
  total: number;
}

export async function fetchPage<Row>(path: string, signal: AbortSignal): Promise<Page<Row>> {
  const reply = await send("GET", path, { signal });
  return { rows: await jsonOf<Row[]>(reply), total: Number(reply.headers.get("Total-Count")) };
}

export interface Paged<Row> extends Loading<Page<Row>> {
  rowAt: (index: number) => Row | undefined;
  /** Tells it which rows are in view. */
  show: (first: number, last: number) => void;
}

/** A list of any length, of which only the part in view is fetched, again and again. */
export function usePaged<Row>(
  key: string,
  fetch: (skip: number, count: number, signal: AbortSignal) => Promise<Page<Row>>,
  every: number,
): Paged<Row> {
  const view = useRef({ first: 0, last: 0, held: { from: 0, to: 0 }, fetches: 0 }).current;
  const isNearEdge = useCallback(
    () =>
      Math.max(0, view.first - MARGIN / 2) < view.held.from ||
      view.last + MARGIN / 2 > view.held.to,
    [view],
  );

  const loading = useLoad(
    key,
    async (signal) => {
      const skip = Math.max(0, view.first - MARGIN);
      const to = view.last + MARGIN;
      ++view.fetches;
      try {
        const page = await fetch(skip, to - skip, signal);
        view.held = { from: skip, to };
        // Once this page is shown, since reloading would drop it.
        setTimeout(() => show(view.first, view.last));
        return { ...page, skip };
      } finally {
        --view.fetches;
      }
    },
    { every, keep: true },
  );

  const { data, reload } = loading;
  const show = useCallback(
    (first: number, last: number) => {
      Object.assign(view, { first, last });
      if (view.fetches === 0 && isNearEdge()) reload();
    },
    [view, isNearEdge, reload],
  );
  return { ...loading, show, rowAt: (index) => data?.rows[index - data.skip] };
}
