import { call, url } from "../../api/client";
import { useGet } from "../../api/load";
import { useSession } from "../../api/session";
import { href } from "../../lib/route";
import { Card } from "../../ui/page";
import { Prompt } from "../../ui/prompt";
import { Loaded } from "../../ui/states";
import { Table } from "../../ui/table";

function IdList(props: {
  title: string;
  noun: string;
  about: string;
  path: string;
  linkTo: (id: string) => string;
}) {
  const { title, path } = props;
  const list = useGet<{ Id: string }[]>(`${path}?count=10000`);
  const add = (id: string) => call("POST", path + url`/${id}`).then(list.reload);
  return (
    <Card
      title={title}
      actions={
        <Prompt label={`Add a ${props.noun}`} look="primary" fields={["Id"]} onSubmit={add} />
      }
    >
      <p class="quiet">{props.about}</p>
      <Loaded from={list}>
        {(rows) => (
          <Table
            label={title}
            rows={rows}
            columns={[{ title: "Id", cell: ({ Id }) => <a href={props.linkTo(Id)}>{Id}</a> }]}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function Namespaces() {
  const { tenantPath, tenant, administersHub } = useSession();
  return (
    <div class="split even">
      <IdList
        title={`Namespaces of ${tenant}`}
        noun="namespace"
        about="Each has its own streams, log and history."
        path={`${tenantPath}/Namespaces`}
        linkTo={(namespace) => href(["streams"], { namespace })}
      />
      {administersHub && (
        <IdList
          title="Tenants"
          noun="tenant"
          about="Each has its own clients and namespaces, and sees nothing of the others."
          path="/api/v1/Tenants"
          linkTo={(id) => href(["access"], { tenant: id, namespace: null, tab: "Namespaces" })}
        />
      )}
    </div>
  );
}
