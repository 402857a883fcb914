import { call, jsonOf, send } from "../../api/client";
import { useGet } from "../../api/load";
import { useSession } from "../../api/session";
import { attempt } from "../../ui/action";
import { Check } from "../../ui/fields";
import { Card } from "../../ui/page";
import { useCommunities } from "../access/communities";

interface Entry {
  Trustee: { Type: number; ObjectId: string };
  AccessType: number;
  AccessRights: number;
}

interface AccessList {
  RoleTrusteeAccessControlEntries: Entry[];
}

const ROLE = 3;
const ALLOWED = 0;
const READ = 1;

function allows(entry: Entry, role: string): boolean {
  return entry.Trustee.ObjectId === role && entry.AccessType === ALLOWED;
}

async function setShared(path: string, role: string, isShared: boolean): Promise<void> {
  const reply = await send("GET", path);
  const list = await jsonOf<AccessList>(reply);
  const entries = list.RoleTrusteeAccessControlEntries.filter((entry) => !allows(entry, role));
  if (isShared)
    entries.push({
      Trustee: { Type: ROLE, ObjectId: role },
      AccessType: ALLOWED,
      AccessRights: READ,
    });
  await call("PUT", path, {
    body: { RoleTrusteeAccessControlEntries: entries },
    headers: { "If-Match": reply.headers.get("ETag") ?? "" },
  });
}

export function Sharing({ id }: { id: string }) {
  const path = `${useSession().streamPath(id)}/AccessControl`;
  const communities = useCommunities().data ?? [];
  const list = useGet<AccessList>(path);
  const entries = list.data?.RoleTrusteeAccessControlEntries;
  if (!entries || communities.length === 0) return null;
  return (
    <Card title="Shared with">
      {communities.map(({ Id, Name, MemberRoleId: role }) => (
        <Check
          key={Id}
          label={Name}
          checked={entries.some((entry) => allows(entry, role))}
          onChange={(on) => void attempt(() => setShared(path, role, on).finally(list.reload))}
        />
      ))}
    </Card>
  );
}
