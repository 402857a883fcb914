import { send } from "../../api/client";
import { linesOf } from "../../api/lines";
import type { Session } from "../../api/session";
import { download } from "../../lib/files";
import { formatCount, isoOf } from "../../lib/format";
import { parseJson, textOf, writeJson, type Json, type JsonObject } from "../../lib/json";
import type { Span } from "../../ui/plot";

/** The file is put together in the browser's memory. */
const MOST_EVENTS = 1_000_000;

/** As `weir export` writes it: an apostrophe keeps a spreadsheet from running text as a formula. */
function csvCell(value: Json | undefined): string {
  const isFormula = typeof value === "string" && /^'*[=+\-@\t\r]/.test(value);
  const text = (isFormula ? "'" : "") + textOf(value);
  return /[,;\t|"\r\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export async function exportCsv(session: Session, ids: string[], span?: Span): Promise<void> {
  const body = { ids, ...(span && { start: isoOf(span.from), end: isoOf(span.to) }) };
  const reply = await send("POST", session.scoped("/weir/v1/history"), { body });
  const names = new Set<string>();
  const parts: { rows: string[]; columns: number }[] = [];
  let count = 0;
  for await (const line of linesOf(reply)) {
    const { id, events } = parseJson(line) as { id: string; events: JsonObject[] };
    if ((count += events.length) > MOST_EVENTS) {
      throw new Error(
        `That is over ${formatCount(MOST_EVENTS)} events. Export a shorter time from the trend, or use weir export.`,
      );
    }
    for (const name of Object.keys(events[0] ?? {})) names.add(name);
    const columns = [...names];
    const rows = events.map((event) =>
      [id, ...columns.map((name) => event[name])].map(csvCell).join(),
    );
    parts.push({ rows, columns: columns.length });
  }
  download(`${ids.length === 1 ? ids.join() : "streams"}.csv`, [
    // The mark makes Excel read the file as UTF-8.
    `\uFEFF${["Stream", ...names].map(csvCell).join()}\n`,
    ...parts.map(({ rows, columns }) =>
      rows.map((row) => `${row}${",".repeat(names.size - columns)}\n`).join(""),
    ),
  ]);
}

/** For `weir read --resource-file`. */
export function exportResourceFile({ namespace }: Session, ids: string[]): void {
  download(
    "resources.json",
    `${writeJson(
      ids.map((id) => ({ id, namespace })),
      2,
    )}\n`,
  );
}
