import { call, url } from "../../api/client";
import { useGet } from "../../api/load";
import { useSession } from "../../api/session";
import { plural } from "../../lib/format";
import { Confirmed } from "../../ui/action";
import { Card } from "../../ui/page";
import { Prompt } from "../../ui/prompt";
import { Empty, Loaded } from "../../ui/states";
import { Table } from "../../ui/table";

interface Community {
  Id: string;
  Name: string;
  Description: string | null;
  MemberRoleId: string;
  Tenants: { Id: string; IsOwner: boolean }[];
}

export function useCommunities() {
  return useGet<Community[]>(`${useSession().tenantPath}/Communities?count=10000`);
}

function CommunityCard({ community, onChange }: { community: Community; onChange: () => void }) {
  const { me } = useSession();
  const { Id, Name, Description, Tenants } = community;
  const path = url`/api/v1/Communities/${Id}`;
  const shared = useGet<{ TotalStreams: number }>(`${path}/Summary`).data?.TotalStreams;
  const manages = me.hub_wide || Tenants.some((each) => each.IsOwner && each.Id === me.tenant);
  const setMember = (method: string, tenant: string) =>
    call(method, path + url`/Tenants/${tenant}`).then(onChange);
  const actions = manages && (
    <>
      <Prompt
        label="Add a tenant"
        look="small"
        fields={["Tenant"]}
        onSubmit={(tenant) => setMember("PUT", tenant)}
      />
      <Confirmed
        label="Delete"
        look="small"
        question={`Delete ${Name}?`}
        run={() => call("DELETE", path).then(onChange)}
      >
        All its sharing ends at once.
      </Confirmed>
    </>
  );
  const controls = (tenant: Community["Tenants"][number]) =>
    tenant.IsOwner ? (
      <span class="quiet">Manages it</span>
    ) : (
      (manages || tenant.Id === me.tenant) && (
        <Confirmed
          label="Remove"
          look="small"
          question={`Remove ${tenant.Id} from ${Name}?`}
          run={() => setMember("DELETE", tenant.Id)}
        >
          It no longer reads what the others share, nor they what it shares.
        </Confirmed>
      )
    );
  return (
    <Card title={Name} actions={actions}>
      <p class="quiet">
        {[Description, shared !== undefined && `${plural(shared, "stream")} shared`]
          .filter(Boolean)
          .join(" · ")}{" "}
        · <code>{Id}</code>
      </p>
      <Table
        label={`Tenants of ${Name}`}
        rows={Tenants}
        keyOf={(tenant) => tenant.Id}
        columns={[
          { title: "Tenant", cell: (tenant) => tenant.Id },
          { title: "", numeric: true, cell: controls },
        ]}
      />
    </Card>
  );
}

export function Communities() {
  const { tenantPath } = useSession();
  const communities = useCommunities();
  const add = (Name: string, Description: string) =>
    call("POST", `${tenantPath}/Communities`, { body: { Name, Description } }).then(
      communities.reload,
    );
  return (
    <>
      <div class="toolbar">
        <span class="quiet">
          A community lets tenants read some of each other's streams. Share a stream on its own
          page.
        </span>
        <span class="end">
          <Prompt
            label="Add a community"
            look="primary"
            fields={["Name", "Description"]}
            onSubmit={add}
          />
        </span>
      </div>
      <Loaded from={communities}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon="access" title="No communities yet" />
          ) : (
            all.map((community) => (
              <CommunityCard
                key={community.Id}
                community={community}
                onChange={communities.reload}
              />
            ))
          )
        }
      </Loaded>
    </>
  );
}
