import { useMemo, useState } from "preact/hooks";
import { call, send, url } from "../../api/client";
import { useGet } from "../../api/load";
import { fetchPage, usePaged } from "../../api/paged";
import { useSession } from "../../api/session";
import { draftOf, settingsOf, type Draft } from "../../api/settings";
import { sourcePath, type Source, type Tag } from "../../api/sources";
import { download } from "../../lib/files";
import { plural } from "../../lib/format";
import { textOf, type JsonObject } from "../../lib/json";
import { href, hrefWith, queryOf } from "../../lib/route";
import { Action, announce } from "../../ui/action";
import { AlarmBadge, QualityBadge } from "../../ui/badge";
import { FormDialog, Opener } from "../../ui/dialog";
import { Grid, type GridColumn } from "../../ui/grid";
import { labelOf, SettingsForm } from "../../ui/settings-form";
import { Empty, Loaded } from "../../ui/states";
import { Reading } from "../streams/streams";

/** Beside the required keys, the grid has a column for each of these that a tag uses. */
const SHOWN_KEYS = ["type", "order", "signal"];

interface TagState {
  name: string;
  fault: string | null;
  last: JsonObject;
}

function tagPath(source: Source, tag: string): string {
  return sourcePath(source.name) + url`/tags/${tag}`;
}

export function TagDialog(props: {
  source: Source;
  first: Draft;
  exists?: boolean;
  onSaved?: () => void;
  onClose: () => void;
}) {
  const { source, exists, onClose } = props;
  const [draft, setDraft] = useState(props.first);
  const save = async () => {
    const name = draft.name ?? "";
    const tags = exists ? [] : await call<Tag[]>("GET", `${sourcePath(source.name)}/tags`);
    if (tags.some((tag) => tag.name.toLowerCase() === name.toLowerCase()))
      throw new Error(`The name ${name} is taken`);
    await call("PUT", tagPath(source, name), { body: settingsOf(draft, source.tagSettings) });
    announce(`Saved ${name}`);
    props.onSaved?.();
  };
  return (
    <FormDialog
      title={exists ? "Edit a tag" : "New tag"}
      verb="Save"
      wide
      onSubmit={save}
      onClose={onClose}
    >
      {(error) => (
        <SettingsForm
          settings={source.tagSettings}
          {...{ draft, error, exists }}
          onChange={setDraft}
        />
      )}
    </FormDialog>
  );
}

function useTagStates(source: string) {
  const session = useSession();
  return usePaged<TagState>(
    source,
    (skip, count, signal) =>
      fetchPage(session.scoped("/weir/v1/tags", { source, skip, count }), signal),
    1000,
  );
}

function useStateColumns(unitOf: (name: string) => string): GridColumn<TagState>[] {
  const { placement } = useSession();
  const linkTo = (name: string) =>
    href(["streams", name], { tenant: null, namespace: null, ...placement });
  return [
    {
      title: "Tag",
      width: 180,
      grow: 3,
      cell: ({ name }) => (
        <a href={linkTo(name)} title={name}>
          {name}
        </a>
      ),
    },
    {
      title: "Value",
      width: 130,
      grow: 1,
      numeric: true,
      cell: ({ name, last }) => "Value" in last && <Reading event={last} unit={unitOf(name)} />,
    },
    { title: "Quality", width: 115, cell: ({ last }) => <QualityBadge quality={last.Quality} /> },
    {
      title: "Status",
      width: 150,
      grow: 3,
      cell: ({ last, fault }) =>
        fault ? <span title={fault}>{fault}</span> : <AlarmBadge status={last.Status} />,
    },
  ];
}

export function ReadOnlyTags({ source }: { source: string }) {
  const states = useTagStates(source);
  const columns = useStateColumns(() => "");
  return (
    <Loaded from={states}>
      {({ total }) => (
        <Grid
          label="Tags"
          columns={columns}
          count={total}
          rowAt={states.rowAt}
          onView={states.show}
        />
      )}
    </Loaded>
  );
}

function NoTags({ tabs }: { tabs: string[] }) {
  const ways = {
    Browse: "Browse the server",
    "Test read": "Find a value on the device",
    Import: "Import a spreadsheet",
  };
  return (
    <Empty icon="sources" title="No tags yet">
      <p>A tag is one value to read. The source connects once it has one.</p>
      <div class="toolbar">
        {Object.entries(ways).map(
          ([tab, label]) =>
            tabs.includes(tab) && (
              <a key={tab} class="button" href={hrefWith({ tab })}>
                {label}
              </a>
            ),
        )}
      </div>
    </Empty>
  );
}

export function TagGrid({ source, tabs }: { source: Source; tabs: string[] }) {
  const states = useTagStates(source.name);
  const saved = useGet<Tag[]>(`${sourcePath(source.name)}/tags`);
  const byName = useMemo(() => new Map(saved.data?.map((tag) => [tag.name, tag])), [saved.data]);
  const [open, setOpen] = useState<{ tag: Tag; removing?: boolean }>();
  const close = () => setOpen(undefined);
  const reload = () => {
    saved.reload();
    states.reload();
  };

  const keys = useMemo(
    () =>
      source.tagSettings.filter(
        ({ name, required }) =>
          name !== "name" &&
          (required || (SHOWN_KEYS.includes(name) && saved.data?.some((tag) => name in tag))),
      ),
    [source.tagSettings, saved.data],
  );
  const columns = [
    ...useStateColumns((name) => textOf(byName.get(name)?.unit)),
    ...keys.map(({ name: key, required }): GridColumn<TagState> => ({
      title: labelOf(key),
      width: required ? 130 : 90,
      grow: required ? 2 : 0,
      cell: ({ name }) => (
        <span class="quiet" title={textOf(byName.get(name)?.[key])}>
          {textOf(byName.get(name)?.[key])}
        </span>
      ),
    })),
  ];
  if (source.editable) {
    columns.push({
      title: "",
      width: 150,
      numeric: true,
      cell: ({ name }) => {
        const tag = byName.get(name);
        return (
          tag && (
            <span class="row-actions">
              <button class="small" onClick={() => setOpen({ tag })}>
                Edit
              </button>
              <button class="small" onClick={() => setOpen({ tag, removing: true })}>
                Remove
              </button>
            </span>
          )
        );
      },
    });
  }
  const exportSheet = async () => {
    const reply = await send("GET", `/weir/v1/tag-list${queryOf({ source: source.name })}`);
    download(`${source.name}.csv`, await reply.blob());
  };

  return (
    <>
      <div class="toolbar">
        <span class="quiet">
          {states.data && plural(states.data.total, "tag")}
          {!source.editable && ", from the configuration file"}
        </span>
        <div class="toolbar end">
          <Action label="Export CSV" icon="download" run={exportSheet} />
          {source.editable && (
            <Opener label="Add a tag" icon="plus" look="primary">
              {(onClose) => (
                <TagDialog
                  {...{ source, onClose }}
                  first={{ name: `${source.name}.`, unit: "" }}
                  onSaved={reload}
                />
              )}
            </Opener>
          )}
        </div>
      </div>
      <Loaded from={states}>
        {({ total }) =>
          total === 0 ? (
            <NoTags tabs={tabs} />
          ) : (
            <Grid
              label="Tags"
              columns={columns}
              count={total}
              rowAt={states.rowAt}
              onView={states.show}
            />
          )
        }
      </Loaded>
      {open && !open.removing && (
        <TagDialog
          source={source}
          first={draftOf(open.tag)}
          exists
          onSaved={reload}
          onClose={close}
        />
      )}
      {open?.removing && (
        <FormDialog
          title={`Remove the tag ${open.tag.name}?`}
          verb="Remove"
          danger
          onSubmit={() => call("DELETE", tagPath(source, open.tag.name)).then(reload)}
          onClose={close}
        >
          <p>It is no longer read. Its history stays.</p>
        </FormDialog>
      )}
    </>
  );
}
