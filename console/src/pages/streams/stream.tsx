import { useState } from "preact/hooks";
import { call, url } from "../../api/client";
import { useGet, useLoad } from "../../api/load";
import { useSession } from "../../api/session";
import { draftOf, mapOf } from "../../api/settings";
import {
  fetchStream,
  isTag,
  plottedOf,
  SOURCE_KEY,
  UNIT_KEY,
  type Stream,
} from "../../api/streams";
import type { JsonObject } from "../../lib/json";
import { href } from "../../lib/route";
import { Action } from "../../ui/action";
import { AlarmBadge, QualityBadge } from "../../ui/badge";
import { Dialog, FormDialog, Opener } from "../../ui/dialog";
import { Field } from "../../ui/fields";
import { Card, Facts, Page } from "../../ui/page";
import { Loaded, Notice } from "../../ui/states";
import { Why } from "../jobs/why";
import { Events } from "./events";
import { exportCsv } from "./export";
import { Sharing } from "./sharing";
import { Reading } from "./streams";
import { Trend } from "./trend";

/** The entries that are not the hub's own. */
function ownMetadata({ metadata }: Stream): [string, string][] {
  return Object.entries(metadata).filter(([key]) => !key.startsWith("weir."));
}

function MetadataEditor(props: { stream: Stream; onDone: () => void; onClose: () => void }) {
  const path = `${useSession().streamPath(props.stream.id)}/Metadata`;
  const [first] = useState(
    draftOf({ own: Object.fromEntries(ownMetadata(props.stream)) }).own ?? "",
  );
  const [text, setText] = useState(first);
  // Only the differences, so that what others have written meanwhile stays.
  const save = async () => {
    const [before, after] = [mapOf(first, "Metadata"), mapOf(text, "Metadata")];
    const pointer = (key: string) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
    const body = [
      ...Object.keys(before)
        .filter((key) => !Object.hasOwn(after, key))
        .map((key) => ({ op: "remove", path: pointer(key) })),
      ...Object.entries(after)
        .filter(([key, value]) => before[key] !== value)
        .map(([key, value]) => ({ op: "add", path: pointer(key), value })),
    ];
    await call("PATCH", path, { body });
    props.onDone();
  };
  return (
    <FormDialog title="Edit metadata" verb="Save" onSubmit={save} onClose={props.onClose}>
      <Field
        label="Metadata"
        type="lines"
        value={text}
        onChange={setText}
        help="name = value, one on each line. A search finds them as name:value."
      />
    </FormDialog>
  );
}

function Details({
  stream,
  mayWrite,
  onChange,
}: {
  stream: Stream;
  mayWrite: boolean;
  onChange: () => void;
}) {
  const source = stream.metadata[SOURCE_KEY];
  const known: [string, string | null | undefined][] = [
    ["Description", stream.description],
    ["Type", stream.typeId],
    ["Unit", stream.metadata[UNIT_KEY]],
  ];
  const edit = mayWrite && (
    <Opener label="Edit" look="small">
      {(close) => <MetadataEditor stream={stream} onDone={onChange} onClose={close} />}
    </Opener>
  );
  return (
    <Card title="Metadata" actions={edit}>
      <Facts of={[...known.filter(([, value]) => value), ...ownMetadata(stream)]} />
      {source !== undefined && <a href={href(["sources", source])}>From the source {source}</a>}
    </Card>
  );
}

function WhyButton({ tag }: { tag: string }) {
  return (
    <Opener label="Why is it not arriving?">
      {(close) => (
        <Dialog title={`The way of ${tag}`} onClose={close}>
          <Why tag={tag} />
        </Dialog>
      )}
    </Opener>
  );
}

export function StreamPage({ id }: { id: string }) {
  const session = useSession();
  const path = session.streamPath(id);
  const loading = useLoad(id, (signal) => fetchStream(session, id, signal));
  const rights = useGet<string[]>(`${path}/AccessRights`).data ?? [];
  const last = useGet<JsonObject | null>(`${path}/Data/Last`, { every: 1000 }).data ?? undefined;
  const [revision, setRevision] = useState(0);
  const tagEvent = loading.data && isTag(loading.data) ? last : undefined;
  const tag = loading.data?.metadata[SOURCE_KEY] === undefined ? null : url`/weir/v1/tags/${id}`;
  const state = useGet<{ fault: string | null }>(tag && session.scoped(tag), { every: 2000 });
  const fault = state.data?.fault ?? tagEvent?.Reason;
  const isTable = loading.data?.typeId.startsWith("weir.Table.") === true;
  const mayWrite = rights.includes("Write") && !isTable;
  return (
    <Page
      title={id}
      parent={["Streams", "streams"]}
      badge={
        <>
          <strong class="reading">
            <Reading
              event={last && "Value" in last ? last : undefined}
              unit={loading.data?.metadata[UNIT_KEY]}
            />
          </strong>
          <QualityBadge quality={tagEvent?.Quality} />
          <AlarmBadge status={tagEvent?.Status} />
        </>
      }
      actions={
        <>
          {isTable && (
            <a class="button" href={href(["tables", id])}>
              Open the table
            </a>
          )}
          {session.administersTenant && <WhyButton tag={id} />}
          {loading.data && plottedOf(loading.data).length === 0 && (
            <Action label="Export CSV" icon="download" run={() => exportCsv(session, [id])} />
          )}
        </>
      }
    >
      {typeof fault === "string" && (
        <Notice tone="warning">
          <strong>The last reading is not good: {fault}</strong>
          <p>Check the device, and the tag's settings in its source.</p>
        </Notice>
      )}
      <Loaded from={loading}>
        {(stream) => (
          <>
            {plottedOf(stream).length > 0 && <Trend streams={[stream]} revision={revision} />}
            <div class="split">
              <Events
                {...{ stream, mayWrite, revision }}
                onChange={() => setRevision(revision + 1)}
              />
              <div class="stack">
                <Details {...{ stream, mayWrite }} onChange={loading.reload} />
                {session.administersTenant && <Sharing id={id} />}
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
