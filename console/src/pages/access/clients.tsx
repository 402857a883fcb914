import { useState } from "preact/hooks";
import { call, url } from "../../api/client";
import { useGet } from "../../api/load";
import { useSession } from "../../api/session";
import { formatTime } from "../../lib/format";
import { toggled } from "../../lib/set";
import { Action, Confirmed, CopyButton } from "../../ui/action";
import { Badge } from "../../ui/badge";
import { Dialog, FormDialog, Opener } from "../../ui/dialog";
import { Check, Field } from "../../ui/fields";
import { Card } from "../../ui/page";
import { Loaded, Notice } from "../../ui/states";
import { Table } from "../../ui/table";
import { useRoles, type Role } from "./roles";

interface Client {
  Id: string;
  Name: string | null;
  Enabled: boolean;
  HubWide: boolean;
  RoleIds: string[];
}

interface NewSecret {
  Secret: string;
  Client: Client;
}

function useClientsPath(): string {
  return `${useSession().tenantPath}/ClientCredentialClients`;
}

function ClientDialog(props: {
  client?: Client;
  roles: Role[];
  onSaved: (made?: NewSecret) => void;
  onClose: () => void;
}) {
  const path = useClientsPath();
  const { administersHub } = useSession();
  const { client } = props;
  const [body, setBody] = useState<Omit<Client, "Id">>(
    client ?? {
      Name: "",
      Enabled: true,
      HubWide: false,
      RoleIds: props.roles.filter(({ Name }) => Name === "reader").map(({ Id }) => Id),
    },
  );
  const save = async () => {
    if (client) await call("PUT", path + url`/${client.Id}`, { body });
    props.onSaved(client ? undefined : await call<NewSecret>("POST", path, { body }));
  };
  const setRole = (id: string, has: boolean) =>
    setBody({ ...body, RoleIds: [...toggled(new Set(body.RoleIds), [id], has)] });
  return (
    <FormDialog
      title={client ? "Edit a client" : "New client"}
      verb="Save"
      onSubmit={save}
      onClose={props.onClose}
    >
      <Field
        label="Name"
        value={body.Name ?? ""}
        onChange={(Name) => setBody({ ...body, Name })}
        required
      />
      <fieldset>
        <legend>Roles</legend>
        {props.roles.map(({ Id, Name }) => (
          <Check
            key={Id}
            label={Name}
            checked={body.RoleIds.includes(Id)}
            onChange={(on) => setRole(Id, on)}
          />
        ))}
      </fieldset>
      {administersHub && (
        <Check
          label="Has its role in every tenant"
          checked={body.HubWide}
          onChange={(HubWide) => setBody({ ...body, HubWide })}
        />
      )}
      <Check
        label="Enabled"
        checked={body.Enabled}
        onChange={(Enabled) => setBody({ ...body, Enabled })}
      />
    </FormDialog>
  );
}

function SecretOnce({ made }: { made: NewSecret }) {
  const line = (label: string, text: string) => (
    <div class="secret">
      <small>{label}</small>
      <output aria-label={label}>{text}</output>
      <CopyButton text={text} />
    </div>
  );
  return (
    <>
      <Notice tone="warning">
        Copy the secret now. The hub keeps only a hash, so it cannot be shown again.
      </Notice>
      {line("Client id", made.Client.Id)}
      {line("Secret", made.Secret)}
    </>
  );
}

function Secrets({ client }: { client: Client }) {
  const path = useClientsPath() + url`/${client.Id}/Secrets`;
  const secrets = useGet<{ Id: number; Expiration: string | null }[]>(path);
  const [made, setMade] = useState<NewSecret>();
  const add = async () => {
    setMade(await call<NewSecret>("POST", path, { body: {} }));
    secrets.reload();
  };
  return (
    <div class="stack">
      <Loaded from={secrets}>
        {(rows) => (
          <Table
            label="Secrets"
            rows={rows}
            keyOf={({ Id }) => String(Id)}
            columns={[
              { title: "Number", cell: ({ Id }) => Id },
              {
                title: "Expires",
                cell: ({ Expiration }) => (Expiration ? formatTime(Expiration, false) : "Never"),
              },
              {
                title: "",
                numeric: true,
                cell: ({ Id }) => (
                  <Confirmed
                    label="Revoke"
                    look="small"
                    question={`Revoke secret ${Id}?`}
                    run={() => call("DELETE", `${path}/${Id}`).then(secrets.reload)}
                  >
                    It stops working at once, and so do its tokens.
                  </Confirmed>
                ),
              },
            ]}
          />
        )}
      </Loaded>
      {made ? (
        <SecretOnce made={made} />
      ) : (
        <div>
          <Action label="Add a secret" icon="plus" run={add} />
        </div>
      )}
    </div>
  );
}

export function Clients() {
  const path = useClientsPath();
  const { me } = useSession();
  const clients = useGet<Client[]>(`${path}?count=10000`);
  const roles = useRoles().data ?? [];
  const [made, setMade] = useState<NewSecret>();
  const editor = (client?: Client) => (onClose: () => void) => (
    <ClientDialog
      {...{ client, roles, onClose }}
      onSaved={(secret) => {
        setMade(secret);
        clients.reload();
      }}
    />
  );
  const controls = (client: Client) =>
    (me.hub_wide || !client.HubWide) && (
      <span class="row-actions">
        <Opener label="Edit" look="small">
          {editor(client)}
        </Opener>
        <Opener label="Secrets" look="small">
          {(close) => (
            <Dialog title={`Secrets of ${client.Name ?? client.Id}`} onClose={close}>
              <Secrets client={client} />
            </Dialog>
          )}
        </Opener>
        {client.Id !== me.client && (
          <Confirmed
            label="Delete"
            look="small"
            question={`Delete ${client.Name ?? client.Id}?`}
            run={() => call("DELETE", path + url`/${client.Id}`).then(clients.reload)}
          >
            It is locked out at once, and its id cannot be used again.
          </Confirmed>
        )}
      </span>
    );
  const roleNames = ({ RoleIds, HubWide }: Client) =>
    RoleIds.map((id) => roles.find(({ Id }) => Id === id)?.Name ?? id).join(", ") +
    (HubWide ? ", in every tenant" : "");
  const add = roles.length > 0 && (
    <Opener label="Add a client" icon="plus" look="primary">
      {editor()}
    </Opener>
  );
  return (
    <Card title="Clients" actions={add}>
      <p class="quiet">Each program or person signs in as a client, with its id and a secret.</p>
      <Loaded from={clients}>
        {(rows) => (
          <Table<Client>
            label="Clients"
            rows={rows}
            keyOf={({ Id }) => Id}
            columns={[
              { title: "Name", cell: ({ Name }) => Name },
              { title: "Id", cell: ({ Id }) => <code>{Id}</code> },
              { title: "Roles", cell: roleNames },
              {
                title: "State",
                cell: ({ Enabled }) => (
                  <Badge tone={Enabled ? "good" : "idle"}>{Enabled ? "Enabled" : "Disabled"}</Badge>
                ),
              },
              { title: "", numeric: true, cell: controls },
            ]}
          />
        )}
      </Loaded>
      {made && (
        <Dialog title="The new client" onClose={() => setMade(undefined)}>
          <div class="stack">
            <SecretOnce made={made} />
          </div>
        </Dialog>
      )}
    </Card>
  );
}
