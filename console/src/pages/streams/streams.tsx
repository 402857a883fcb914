import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { useSettled } from "../../api/load";
import { fetchPage, usePaged } from "../../api/paged";
import { useSession, type Session } from "../../api/session";
import { fetchLast, UNIT_KEY } from "../../api/streams";
import { formatTime, isTime, plural } from "../../lib/format";
import type { JsonObject } from "../../lib/json";
import { href, hrefWith, param, queryOf, replace } from "../../lib/route";
import { toggled } from "../../lib/set";
import { Action } from "../../ui/action";
import { AlarmBadge, QualityBadge } from "../../ui/badge";
import { Check, SearchBox } from "../../ui/fields";
import { Grid, type GridColumn } from "../../ui/grid";
import { Icon } from "../../ui/icon";
import { Page } from "../../ui/page";
import { Empty, Loaded } from "../../ui/states";
import { shown } from "../../ui/table";
import { exportCsv, exportResourceFile } from "./export";
import { MOST_TRENDED } from "./trend";

const MOST_TICKED_AT_ONCE = 100_000;

interface Listed {
  Id: string;
  Description: string | null;
}

interface Row extends Listed {
  unit?: string;
  last?: JsonObject;
}

/** The hub matches whole words, but one plain word is nearly always meant as a part of a name. */
function searchFor(text: string): string {
  return /^[^\s*:"()\\|/]+$/.test(text.trim()) ? `*${text.trim()}*` : text;
}

/** An event's Value, or else all that is not a time. */
function valueOf(event: JsonObject | undefined): string {
  if (!event || "Value" in event) return shown(event?.Value);
  const others = Object.entries(event).filter(([, value]) => !isTime(value));
  return others.map(([name, value]) => `${name} ${shown(value)}`).join(" · ");
}

function timeOf(event: JsonObject | undefined): string {
  if (!event) return "No value yet";
  const time = Object.values(event).find(isTime);
  return time === undefined ? "" : formatTime(Date.parse(time));
}

export function Reading({ event, unit }: { event: JsonObject | undefined; unit?: string }) {
  const text = valueOf(event);
  return (
    <span title={text}>
      {text} {text && unit && <span class="quiet">{unit}</span>}
    </span>
  );
}

async function withLastEvents(session: Session, streams: Listed[], signal: AbortSignal) {
  const ids = streams.map(({ Id }) => Id);
  const [last, described] = await Promise.all([
    fetchLast(session, ids, signal),
    call<{ Streams: { Stream: Listed; Metadata: Record<string, string> }[] }>(
      "POST",
      `${session.spacePath}/Bulk/Streams/Described`,
      { body: { ids }, signal },
    ),
  ]);
  const units = new Map(
    described.Streams.map(({ Stream, Metadata }) => [Stream.Id, Metadata[UNIT_KEY]]),
  );
  return streams.map((stream): Row => ({
    ...stream,
    last: last.get(stream.Id),
    unit: units.get(stream.Id),
  }));
}

const COLUMNS: GridColumn<Row>[] = [
  {
    title: "Stream",
    width: 190,
    grow: 3,
    cell: ({ Id }) => (
      <a href={href(["streams", Id])} title={Id}>
        {Id}
      </a>
    ),
  },
  {
    title: "Value",
    width: 150,
    grow: 2,
    numeric: true,
    cell: (row) => <Reading event={row.last} unit={row.unit} />,
  },
  { title: "Quality", width: 115, cell: ({ last }) => <QualityBadge quality={last?.Quality} /> },
  {
    title: "Alarm",
    width: 95,
    cell: ({ last }) => last && "Quality" in last && <AlarmBadge status={last.Status} />,
  },
  {
    title: "Time",
    width: 290,
    cell: ({ last }) => <span class="quiet">{timeOf(last)}</span>,
  },
  { title: "Description", width: 130, grow: 3, cell: ({ Description }) => Description },
];

function Ticked({ ids, onClear }: { ids: string[]; onClear: () => void }) {
  const session = useSession();
  return (
    <div class="toolbar end">
      <span>{plural(ids.length, "stream")} ticked</span>
      {ids.length <= MOST_TRENDED && (
        <a class="button primary" href={href(["trend"], { stream: ids })}>
          <Icon name="streams" />
          Trend
        </a>
      )}
      <Action label="Export CSV" icon="download" run={() => exportCsv(session, ids)} />
      <Action label="Resource file" icon="download" run={() => exportResourceFile(session, ids)} />
      <Action label="Clear" run={onClear} />
    </div>
  );
}

export function StreamsPage() {
  const session = useSession();
  const query = searchFor(useSettled(param("search"), 150));
  const [ticked, setTicked] = useState(new Set<string>());
  const list = (skip: number, count: number) =>
    `${session.spacePath}/Streams${queryOf({ query, skip, count })}`;
  const streams = usePaged<Row>(
    query,
    async (skip, count, signal) => {
      const { rows, total } = await fetchPage<Listed>(list(skip, count), signal);
      return { rows: await withLastEvents(session, rows, signal), total };
    },
    1000,
  );
  const total = streams.data?.total ?? 0;
  const tickAll = async () => {
    const all = await call<Listed[]>("GET", list(0, MOST_TICKED_AT_ONCE));
    setTicked(
      toggled(
        ticked,
        all.map(({ Id }) => Id),
        true,
      ),
    );
  };
  const tick: GridColumn<Row> = {
    title: "",
    width: 40,
    cell: ({ Id }) => (
      <Check
        bare
        label={Id}
        checked={ticked.has(Id)}
        onChange={(on) => setTicked(toggled(ticked, [Id], on))}
      />
    ),
  };

  return (
    <Page
      title="Streams"
      actions={ticked.size > 0 && <Ticked ids={[...ticked]} onClear={() => setTicked(new Set())} />}
    >
      <div class="toolbar">
        <SearchBox
          label="Search streams"
          placeholder="Search, such as temp, boiler.* or area:North"
          value={param("search")}
          onChange={(search) => replace(hrefWith({ search }))}
        />
        <span class="quiet" role="status">
          {streams.data && plural(total, "stream")}
        </span>
        {total > 1 && total <= MOST_TICKED_AT_ONCE && (
          <Action label="Tick all" look="small" run={tickAll} />
        )}
      </div>
      <Loaded from={streams}>
        {() =>
          total > 0 ? (
            <Grid
              key={query}
              label="Streams"
              columns={[tick, ...COLUMNS]}
              count={total}
              rowAt={streams.rowAt}
              onView={streams.show}
            />
          ) : query ? (
            <Empty icon="streams" title="No stream matches">
              <p>
                <code>*</code> stands for any characters. Join terms with <code>AND</code>,{" "}
                <code>OR</code> and <code>NOT</code>.
              </p>
            </Empty>
          ) : (
            <Empty icon="streams" title="No streams yet">
              <p>Each tag of a source becomes a stream, and programs can write their own.</p>
              {session.administersHub && (
                <a class="button primary" href={href(["new-source"])}>
                  Add a source
                </a>
              )}
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
