import { call, url } from "../../api/client";
import { useGet } from "../../api/load";
import { useSession } from "../../api/session";
import { Confirmed } from "../../ui/action";
import { Card } from "../../ui/page";
import { Prompt } from "../../ui/prompt";
import { Loaded } from "../../ui/states";
import { Table } from "../../ui/table";

export interface Role {
  Id: string;
  Name: string;
  Description: string | null;
  CommunityId: string | null;
}

const BUILT_IN = ["reader", "writer", "administrator"];

export function useRoles() {
  return useGet<Role[]>(`${useSession().tenantPath}/Roles?count=10000`);
}

export function Roles() {
  const path = `${useSession().tenantPath}/Roles`;
  const roles = useRoles();
  const add = (Name: string, Description: string) =>
    call("POST", path, { body: { Name, Description } }).then(roles.reload);
  const controls = ({ Id, Name, CommunityId }: Role) =>
    BUILT_IN.includes(Name) || CommunityId !== null ? (
      <span class="quiet">{CommunityId === null ? "Built in" : "Of a community"}</span>
    ) : (
      <Confirmed
        label="Delete"
        look="small"
        question={`Delete the role ${Name}?`}
        run={() => call("DELETE", path + url`/${Id}`).then(roles.reload)}
      >
        Its clients lose what access lists gave them through it, at once.
      </Confirmed>
    );
  return (
    <Card
      title="Roles"
      actions={
        <Prompt label="Add a role" look="primary" fields={["Name", "Description"]} onSubmit={add} />
      }
    >
      <p class="quiet">
        A role of your own allows nothing until the access list of a stream names it.
      </p>
      <Loaded from={roles}>
        {(rows) => (
          <Table<Role>
            label="Roles"
            rows={rows}
            keyOf={({ Id }) => Id}
            columns={[
              { title: "Name", cell: ({ Name }) => Name },
              {
                title: "Description",
                cell: ({ Description }) => <span class="prose">{Description}</span>,
              },
              { title: "", numeric: true, cell: controls },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
