import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { useLoad } from "../../api/load";
import { useSession, type Session } from "../../api/session";
import { fetchLines, fetchStream, plottedOf, timeKeyOf, type Stream } from "../../api/streams";
import {
  formatTime,
  fromWallClock,
  isoOf,
  millisecondsOf,
  wallClock,
  zoneName,
} from "../../lib/format";
import type { JsonObject } from "../../lib/json";
import { go, href, hrefWith, param, route } from "../../lib/route";
import { Action } from "../../ui/action";
import { FormDialog, Opener } from "../../ui/dialog";
import { Field } from "../../ui/fields";
import { Icon, type IconName } from "../../ui/icon";
import { Card, Page } from "../../ui/page";
import { Plot, type Span } from "../../ui/plot";
import { Empty, Loaded, Notice } from "../../ui/states";
import { exportCsv } from "./export";

export const MOST_TRENDED = 12;

const MINUTE = 60_000;
const RECENT = new Map([
  ["5 min", 5 * MINUTE],
  ["1 hour", 60 * MINUTE],
  ["1 day", 1440 * MINUTE],
  ["30 days", 30 * 1440 * MINUTE],
  ["1 year", 365 * 1440 * MINUTE],
]);
// A day inside what the hub can store, so that every zone can show them.
const EARLIEST = Date.parse("0001-01-02T00:00:00Z");
const LATEST = Date.parse("9999-12-30T00:00:00Z");

/** The window in the address, unless the trend follows the present. */
export function fixedSpan(): Span | undefined {
  const span = { from: Date.parse(param("from")), to: Date.parse(param("to")) };
  return span.from < span.to ? span : undefined;
}

function recentName(): string {
  return RECENT.has(param("last")) ? param("last") : "5 min";
}

function currentSpan(): Span {
  return fixedSpan() ?? { from: Date.now() - (RECENT.get(recentName()) ?? 0), to: Date.now() };
}

function zoomTo(span: Span): void {
  const from = Math.max(EARLIEST, Math.floor(span.from));
  const to = Math.min(LATEST, Math.max(Math.ceil(span.to), from + 2));
  go(hrefWith({ from: isoOf(from), to: isoOf(to), last: null }));
}

async function zoomToAll(session: Session, streams: Stream[]): Promise<void> {
  const ends = await Promise.all(
    streams.flatMap((stream) =>
      ["First", "Last"].map(async (end) => {
        const event = await call<JsonObject | null>(
          "GET",
          `${session.streamPath(stream.id)}/Data/${end}`,
        );
        return event ? [millisecondsOf(event[timeKeyOf(stream) ?? ""] as string)] : [];
      }),
    ),
  );
  if (ends.flat().length === 0) throw new Error("There are no events yet");
  zoomTo({ from: Math.min(...ends.flat()), to: Math.max(...ends.flat()) });
}

export function SpanDialog(props: {
  title: string;
  verb: string;
  span: Span;
  onSubmit: (span: Span) => unknown;
  onClose: () => void;
}) {
  const [from, setFrom] = useState(wallClock(props.span.from));
  const [to, setTo] = useState(wallClock(props.span.to));
  const submit = () => {
    const span = { from: fromWallClock(from), to: fromWallClock(to) };
    if (!(span.from < span.to)) throw new Error("The start must be before the end");
    return props.onSubmit(span);
  };
  const zoneAt = (text: string) => zoneName(fromWallClock(text) || Date.now());
  return (
    <FormDialog {...props} onSubmit={submit}>
      <Field
        label="From"
        help={zoneAt(from)}
        type="datetime-local"
        value={from}
        onChange={setFrom}
        required
      />
      <Field
        label="To"
        help={zoneAt(to)}
        type="datetime-local"
        value={to}
        onChange={setTo}
        required
      />
    </FormDialog>
  );
}

function SpanControls({ streams }: { streams: Stream[] }) {
  const session = useSession();
  /** Moves each end by a share of the window's length. */
  const mover = (label: string, icon: IconName, fromBy: number, toBy: number) => {
    const move = () => {
      const { from, to } = currentSpan();
      zoomTo({ from: from + (to - from) * fromBy, to: to + (to - from) * toBy });
    };
    return (
      <button aria-label={label} title={label} onClick={move}>
        <Icon name={icon} />
      </button>
    );
  };
  return (
    <div class="toolbar">
      <div class="segments">
        {[...RECENT.keys()].map((last) => (
          <a
            key={last}
            class="button"
            href={hrefWith({ last, from: null, to: null })}
            aria-current={!fixedSpan() && last === recentName()}
          >
            {last}
          </a>
        ))}
        <Action label="All" run={() => zoomToAll(session, streams)} />
        <Opener label="Other…">
          {(close) => (
            <SpanDialog
              title="Show a time"
              verb="Show"
              span={currentSpan()}
              onSubmit={zoomTo}
              onClose={close}
            />
          )}
        </Opener>
      </div>
      <div class="segments">
        {mover("Earlier", "left", -0.5, -0.5)}
        {mover("Zoom out", "minus", -1.5, 1.5)}
        {mover("Zoom in", "plus", 0.375, -0.375)}
        {mover("Later", "right", 0.5, 0.5)}
      </div>
      <span class="end">
        <Action
          label="Export CSV"
          icon="download"
          run={() =>
            exportCsv(
              session,
              streams.map(({ id }) => id),
              currentSpan(),
            )
          }
        />
      </span>
    </div>
  );
}

/** A plot for each unit. A change of `revision` makes it read again. */
export function Trend({ streams, revision }: { streams: Stream[]; revision?: number }) {
  const session = useSession();
  const fixed = fixedSpan();
  const trend = useLoad(
    JSON.stringify([streams.map(({ id }) => id), fixed ?? recentName(), revision]),
    async (signal) => {
      const span = currentSpan();
      const intervals = Math.ceil(innerWidth / 2);
      const each = await Promise.all(
        streams.map((stream) => fetchLines(session, stream, span, intervals, signal)),
      );
      const lines = each.flat();
      const units = [...new Set(lines.map(({ unit }) => unit))];
      return {
        span,
        lanes: units.map((unit) => ({ unit, lines: lines.filter((line) => line.unit === unit) })),
      };
    },
    // A long window moves by less than a pixel in a second.
    {
      keep: true,
      every: fixed ? undefined : Math.min(MINUTE, (RECENT.get(recentName()) ?? 0) / 300),
    },
  );
  return (
    <Card>
      <SpanControls streams={streams} />
      <Loaded from={trend}>
        {({ span, lanes }) => (
          <>
            {lanes.map(({ unit, lines }, index) => (
              <div key={unit}>
                <small class="unit">{unit}</small>
                <Plot
                  {...{ lines, span }}
                  height={lanes.length === 1 ? 300 : lanes.length === 2 ? 240 : 170}
                  firstColour={lanes.slice(0, index).flatMap((lane) => lane.lines).length}
                  onZoom={zoomTo}
                />
              </div>
            ))}
            <small>
              {formatTime(span.from)} to {formatTime(span.to)}. Drag across a chart to zoom in.
              {lanes.every(({ lines }) =>
                lines.every(({ times }) => !times.some((at) => at >= span.from && at <= span.to)),
              ) && <strong> There are no events in this time; try All.</strong>}
            </small>
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function TrendPage() {
  const session = useSession();
  const ids = route.value.params.getAll("stream").slice(0, MOST_TRENDED);
  const streams = useLoad(JSON.stringify(ids), (signal) =>
    Promise.all(ids.map((id) => fetchStream(session, id, signal))),
  );
  return (
    <Page title="Trend" parent={["Streams", "streams"]}>
      <Loaded from={streams}>
        {(all) => {
          const plotted = all.filter((stream) => plottedOf(stream).length > 0);
          const others = all.filter((stream) => !plotted.includes(stream)).map(({ id }) => id);
          return (
            <>
              {others.length > 0 && (
                <Notice tone="idle">Left out, as not numbers over time: {others.join(", ")}</Notice>
              )}
              {plotted.length > 0 ? (
                <Trend streams={plotted} />
              ) : (
                <Empty icon="streams" title="Nothing to draw">
                  <a href={href(["streams"])}>Tick some streams</a>
                </Empty>
              )}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
