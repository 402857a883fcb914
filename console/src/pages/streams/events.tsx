import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { useLoad } from "../../api/load";
import { useSession } from "../../api/session";
import { isTag, timeKeyOf, type Property, type Stream } from "../../api/streams";
import { isoOf } from "../../lib/format";
import { parseJson, textOf, type Json, type JsonObject } from "../../lib/json";
import { queryOf } from "../../lib/route";
import { announce } from "../../ui/action";
import { AlarmBadge, QualityBadge } from "../../ui/badge";
import { FormDialog } from "../../ui/dialog";
import { Field } from "../../ui/fields";
import { Card } from "../../ui/page";
import { Empty, Loaded } from "../../ui/states";
import { shown, Table, type Column } from "../../ui/table";
import { fixedSpan } from "./trend";

const PAGE_EVENTS = 20;

interface EventDialogProps {
  stream: Stream;
  event: JsonObject;
  onDone: () => void;
  onClose: () => void;
}

function indexOf(stream: Stream, event: JsonObject): string {
  return stream.keys.map(({ Id }) => textOf(event[Id])).join("|");
}

function keyText(stream: Stream, event: JsonObject): string {
  return stream.keys.map(({ Id }) => shown(event[Id])).join(", ");
}

/** Text that is not JSON goes to the hub as it is, which then takes it or says why not. */
function typed(text: string, { SdsType }: Property): Json {
  if (text === "") return null;
  if (/^(Nullable)?(String|Char|Version)$/.test(SdsType.SdsTypeCode)) return text;
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

function Correction({ stream, event, onDone, onClose }: EventDialogProps) {
  const session = useSession();
  const [edits, setEdits] = useState(new Map<Property, string>());
  const save = async () => {
    const changed = [...edits].map(
      ([property, text]) => [property.Id, typed(text, property)] as const,
    );
    const body = [{ ...event, ...Object.fromEntries(changed) }];
    await call("PUT", `${session.streamPath(stream.id)}/Data?allowCreate=false`, { body });
    announce("Corrected");
    onDone();
  };
  return (
    <FormDialog title="Correct an event" verb="Save" onSubmit={save} onClose={onClose}>
      <p>At {keyText(stream, event)}. Every signup and job gets the correction too.</p>
      <div class="fields">
        {stream.values.map((property) => (
          <Field
            key={property.Id}
            label={property.Id}
            value={edits.get(property) ?? textOf(event[property.Id])}
            onChange={(text) => setEdits(new Map(edits).set(property, text))}
          />
        ))}
      </div>
    </FormDialog>
  );
}

function Removal({ stream, event, onDone, onClose }: EventDialogProps) {
  const session = useSession();
  const remove = async () => {
    await call(
      "DELETE",
      `${session.streamPath(stream.id)}/Data${queryOf({ index: indexOf(stream, event) })}`,
    );
    announce("Removed");
    onDone();
  };
  return (
    <FormDialog title="Remove this event?" verb="Remove" danger onSubmit={remove} onClose={onClose}>
      <p>
        The event at {keyText(stream, event)} leaves history for good, and every signup and job is
        told.
      </p>
    </FormDialog>
  );
}

function columnsOf(stream: Stream, events: JsonObject[]): Column<JsonObject>[] {
  const used = stream.values.filter(({ Id }) => events.some((event) => event[Id] !== null));
  return [...stream.keys, ...used].map(({ Id }) => ({
    title: Id,
    cell: (event) =>
      isTag(stream) && Id === "Quality" ? (
        <QualityBadge quality={event[Id]} />
      ) : isTag(stream) && Id === "Status" ? (
        <AlarmBadge status={event[Id]} />
      ) : (
        shown(event[Id])
      ),
  }));
}

/** The newest events, up to the end of the trend's window. */
export function Events(props: {
  stream: Stream;
  mayWrite: boolean;
  revision: number;
  onChange: () => void;
}) {
  const { stream, revision } = props;
  const path = `${useSession().streamPath(stream.id)}/Data`;
  const end = timeKeyOf(stream) === undefined ? undefined : fixedSpan()?.to;
  const [older, setOlder] = useState<{ than: string; end?: number }>();
  const than = older?.end === end ? older?.than : undefined;
  const [open, setOpen] = useState<{ Dialog: typeof Correction; event: JsonObject }>();
  const start = than ?? (end === undefined ? undefined : isoOf(end));

  const events = useLoad(
    JSON.stringify([start, revision]),
    async (signal) => {
      const last = await call<JsonObject | null>("GET", `${path}/Last`, { signal });
      if (!last) return [];
      const startIndex = start ?? indexOf(stream, last);
      const boundaryType = than === undefined ? "Exact" : "Inside";
      const query = queryOf({ startIndex, boundaryType, reversed: true, count: PAGE_EVENTS });
      return call<JsonObject[]>("GET", path + query, { signal });
    },
    { keep: true, every: start === undefined ? 2000 : undefined },
  );
  const oldest = events.data?.[PAGE_EVENTS - 1];
  const controls: Column<JsonObject> = {
    title: "",
    numeric: true,
    cell: (event) => (
      <span class="row-actions">
        <button class="small" onClick={() => setOpen({ Dialog: Correction, event })}>
          Correct
        </button>
        <button class="small" onClick={() => setOpen({ Dialog: Removal, event })}>
          Remove
        </button>
      </span>
    ),
  };
  const paging = (
    <>
      <button class="small" disabled={than === undefined} onClick={() => setOlder(undefined)}>
        Newest
      </button>
      <button
        class="small"
        disabled={!oldest}
        onClick={() => setOlder(oldest && { than: indexOf(stream, oldest), end })}
      >
        Older
      </button>
    </>
  );
  return (
    <Card title="Events" actions={paging}>
      <Loaded from={events}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty icon="waiting" title="No events" />
          ) : (
            <Table
              label="Events"
              rows={rows}
              keyOf={(event) => indexOf(stream, event)}
              columns={[...columnsOf(stream, rows), ...(props.mayWrite ? [controls] : [])]}
            />
          )
        }
      </Loaded>
      {open && (
        <open.Dialog
          stream={stream}
          event={open.event}
          onDone={props.onChange}
          onClose={() => setOpen(undefined)}
        />
      )}
    </Card>
  );
}
