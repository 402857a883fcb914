import { useGet } from "../../api/load";
import type { LiveTable } from "../../api/tables";
import { formatCount } from "../../lib/format";
import { href } from "../../lib/route";
import { StateBadge } from "../../ui/badge";
import { AddLink, Card, Page } from "../../ui/page";
import { Empty, Loaded } from "../../ui/states";
import { Table } from "../../ui/table";

export function TablesPage() {
  const tables = useGet<LiveTable[]>("/weir/v1/tables", { every: 1000 });
  return (
    <Page title="Tables" actions={<AddLink label="Add a table" page="new-table" />}>
      <Loaded from={tables}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty icon="tables" title="No tables yet">
              <p>
                A table turns the messages of a broker into rows, and keeps the latest row for each
                id.
              </p>
            </Empty>
          ) : (
            <Card>
              <Table<LiveTable>
                label="Tables"
                rows={rows}
                columns={[
                  {
                    title: "Name",
                    cell: ({ name }) => <a href={href(["tables", name])}>{name}</a>,
                  },
                  { title: "State", cell: (table) => <StateBadge of={table} /> },
                  { title: "Fed by", cell: ({ subscription }) => subscription ?? "POST" },
                  { title: "Rows", numeric: true, cell: (table) => formatCount(table.rows) },
                  {
                    title: "Messages",
                    numeric: true,
                    cell: ({ messages }) => formatCount(messages),
                  },
                  {
                    title: "Rejected",
                    numeric: true,
                    cell: ({ rejected }) => formatCount(rejected),
                  },
                  { title: "Notes", cell: ({ message }) => <span class="prose">{message}</span> },
                ]}
              />
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
