import { call } from "../../api/client";
import { useGet } from "../../api/load";
import { useSession } from "../../api/session";
import { useDeclarations } from "../../api/settings";
import { measuresOf, tablePath, type LiveTable } from "../../api/tables";
import { formatCount, formatTime, plural } from "../../lib/format";
import { go, href } from "../../lib/route";
import { Confirmed } from "../../ui/action";
import { StateBadge } from "../../ui/badge";
import { Card, currentTab, Page, Tabs } from "../../ui/page";
import { Empty, Loaded } from "../../ui/states";
import { Table } from "../../ui/table";
import { CopyAsToml } from "../../ui/toml";
import { tableTroubles, Troubles } from "../trouble";
import { TimeChart } from "./chart";
import { TableEditor, type EditorProps } from "./editor";
import { Rows } from "./rows";
import { Treemap } from "./treemap";

function Editor(props: Omit<EditorProps, "declarations">) {
  const loading = useDeclarations();
  return (
    <Loaded from={loading}>
      {(declarations) => <TableEditor {...props} declarations={declarations} />}
    </Loaded>
  );
}

export function NewTablePage() {
  const { placement } = useSession();
  return (
    <Page title="New table" parent={["Tables", "tables"]}>
      <Editor first={{ ...placement, last_update: true, subscription: { type: "amqp" } }} />
    </Page>
  );
}

function Rejected({ name }: { name: string }) {
  const messages = useGet<{ time: string; reason: string; message: string }[]>(
    `${tablePath(name)}/rejected`,
    { every: 3000 },
  );
  return (
    <Loaded from={messages}>
      {(rows) =>
        rows.length === 0 ? (
          <Empty icon="good" title="No message has been rejected" />
        ) : (
          <Card>
            <Table
              label="Rejected messages"
              rows={rows}
              columns={[
                { title: "Time", cell: ({ time }) => formatTime(time, false) },
                { title: "Reason", cell: ({ reason }) => <span class="prose">{reason}</span> },
                { title: "Message", cell: ({ message }) => <code class="prose">{message}</code> },
              ]}
            />
          </Card>
        )
      }
    </Loaded>
  );
}

function TableTabs({ table, onSaved }: { table: LiveTable; onSaved: () => void }) {
  const { settings } = table;
  const tabs = Object.entries({
    Rows: true,
    Chart: table.time_column !== null && measuresOf(table).length > 0,
    Treemap: table.id_columns.length > 0,
    Rejected: true,
    Settings: settings !== undefined,
  }).flatMap(([tab, isThere]) => (isThere ? tab : []));
  const tab = currentTab(tabs);
  return (
    <>
      <Troubles all={tableTroubles(table)} here />
      {table.late + table.evicted > 0 && (
        <p class="quiet">
          {plural(table.late, "row")} came too late for the window, and {formatCount(table.evicted)}{" "}
          made room for newer ones.
        </p>
      )}
      <Tabs tabs={tabs} />
      {tab === "Rows" && <Rows table={table} />}
      {tab === "Chart" && <TimeChart table={table} />}
      {tab === "Treemap" && <Treemap table={table} />}
      {tab === "Rejected" && <Rejected name={table.name} />}
      {tab === "Settings" && settings && (
        <Editor first={settings} exists readOnly={table.origin === "file"} onSaved={onSaved} />
      )}
    </>
  );
}

export function TablePage({ name }: { name: string }) {
  const table = useGet<LiveTable>(tablePath(name), { every: 2000 });
  const settings = table.data?.settings;
  const remove = async () => {
    await call("DELETE", tablePath(name));
    go(href(["tables"]));
  };
  return (
    <Page
      title={name}
      parent={["Tables", "tables"]}
      badge={table.data && <StateBadge of={table.data} />}
      actions={
        settings && (
          <>
            <CopyAsToml table="table" settings={() => settings} />
            {table.data?.origin === "api" && (
              <Confirmed label="Delete" question={`Delete the table ${name}?`} run={remove}>
                Its rows are deleted too, for good.
              </Confirmed>
            )}
          </>
        )
      }
    >
      <Loaded from={table}>
        {(loaded) => <TableTabs table={loaded} onSaved={table.reload} />}
      </Loaded>
    </Page>
  );
}
