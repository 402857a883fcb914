import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { useSession } from "../../api/session";
import { settingsOf, useDeclarations, type Draft, type Kind } from "../../api/settings";
import { sourcePath } from "../../api/sources";
import { named, useStatus, type HubStatus, type SourceStatus } from "../../api/status";
import { formatCount } from "../../lib/format";
import { go, href } from "../../lib/route";
import { announce } from "../../ui/action";
import { StateBadge } from "../../ui/badge";
import { useTask } from "../../ui/dialog";
import { AddLink, Card, Page, SaveBar } from "../../ui/page";
import { KindForm } from "../../ui/settings-form";
import { Empty, Loaded } from "../../ui/states";
import { Table } from "../../ui/table";

export function SourcesPage() {
  const status = useStatus();
  return (
    <Page title="Sources" actions={<AddLink label="Add a source" page="new-source" />}>
      <Loaded from={status}>
        {({ sources }) =>
          sources.length === 0 ? (
            <Empty icon="sources" title="No sources yet">
              <p>
                A source reads one device or server, and stores each of its tags as a stream. Weir
                never writes to a device.
              </p>
            </Empty>
          ) : (
            <Card>
              <Table<SourceStatus>
                label="Sources"
                rows={sources}
                columns={[
                  {
                    title: "Name",
                    cell: ({ name }) => <a href={href(["sources", name])}>{name}</a>,
                  },
                  { title: "State", cell: (source) => <StateBadge of={source} /> },
                  { title: "Type", cell: ({ type }) => type },
                  { title: "Tags", numeric: true, cell: ({ tags }) => formatCount(tags) },
                  { title: "Bad", numeric: true, cell: ({ bad_tags }) => formatCount(bad_tags) },
                  { title: "Scans", numeric: true, cell: ({ scans }) => formatCount(scans) },
                  {
                    title: "Scan time",
                    numeric: true,
                    cell: (source) => `${(source.scan_seconds * 1000).toFixed(1)} ms`,
                  },
                  { title: "Message", cell: ({ message }) => <span class="prose">{message}</span> },
                ]}
              />
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}

/** A PUT would silently replace the object that has the name. */
export async function checkNameIsFree(list: "sources" | "jobs" | "tables", name: string) {
  const status = await call<HubStatus>("GET", "/weir/v1/status");
  if (name.trim() === "") throw new Error("Give it a name");
  if (named<{ name: string }>(status[list], name)) throw new Error(`The name ${name} is taken`);
}

export function SourceForm(props: {
  kinds: Kind[];
  first: Draft;
  exists?: boolean;
  readOnly?: boolean;
  onSaved: (name: string) => void;
}) {
  const { kinds, exists, readOnly } = props;
  const [draft, setDraft] = useState(props.first);
  const task = useTask();
  const save = async () => {
    const name = draft.name ?? "";
    if (!exists) await checkNameIsFree("sources", name);
    const declared = kinds.find(({ type }) => type === draft.type)?.settings ?? [];
    await call("PUT", sourcePath(name), { body: settingsOf(draft, declared) });
    announce(`Saved ${name}`);
    props.onSaved(name);
  };
  return (
    <form class="stack" onSubmit={task.submit(save)}>
      <Card>
        <KindForm
          {...{ kinds, draft, exists, readOnly }}
          fixedKind={exists}
          error={task.error}
          onChange={setDraft}
        />
      </Card>
      {!readOnly && <SaveBar task={task} />}
    </form>
  );
}

export function NewSourcePage() {
  const { placement } = useSession();
  const declarations = useDeclarations();
  return (
    <Page title="New source" parent={["Sources", "sources"]}>
      <Loaded from={declarations}>
        {({ sources }) => (
          <SourceForm
            kinds={sources}
            first={{ type: sources[0]?.type ?? "", ...placement }}
            onSaved={(name) => go(href(["sources", name]))}
          />
        )}
      </Loaded>
    </Page>
  );
}
