import { useEffect, useState } from "preact/hooks";
import { ApiError, call, url } from "../api/client";
import { asError, pause, useGet } from "../api/load";
import { useSession } from "../api/session";
import { formatSpan, formatTime, plural } from "../lib/format";
import type { JsonObject } from "../lib/json";
import { go, href, queryOf } from "../lib/route";
import { Confirmed } from "../ui/action";
import { Badge, type Tone } from "../ui/badge";
import { FormDialog, Opener } from "../ui/dialog";
import { Check, Field } from "../ui/fields";
import { Grid } from "../ui/grid";
import { Card, Facts, Page } from "../ui/page";
import { Empty, Failure, Loaded, Notice } from "../ui/states";
import { shown, Table } from "../ui/table";

const MOST_CHANGES = 500;
const MOST_RESOURCES = 10_000;

interface Signup {
  id: string;
  name: string | null;
  owner: { objectId: string };
  query?: string;
  signupState: "Activating" | "Active" | "Expired";
  expiredDate?: string;
  bookmark?: string;
}

interface Activity {
  signup: Signup;
  expires: string;
  last_read?: string;
  commits_behind?: number;
}

interface Change {
  stream: string;
  operation: string;
  /** Both ends for a RemoveWindow, and otherwise one. */
  events: JsonObject[];
}

function useSignups() {
  return useGet<Activity[]>(useSession().scoped("/weir/v1/signups", { count: 20_000 }), {
    every: 2000,
  });
}

function SignupState({ signup }: { signup: Signup }) {
  const tones: Record<Signup["signupState"], Tone> = {
    Activating: "waiting",
    Active: "good",
    Expired: "idle",
  };
  return <Badge tone={tones[signup.signupState]}>{signup.signupState}</Badge>;
}

function lagOf({ last_read, commits_behind }: Activity): string {
  if (last_read === undefined) return "Not read since the hub started";
  if (!commits_behind) return "Up to date";
  const silence = formatSpan((Date.now() - Date.parse(last_read)) / 1000);
  return `${plural(commits_behind, "commit")}, read ${silence} ago`;
}

function expiryOf({ signup, expires }: Activity): string {
  return formatTime(signup.expiredDate ?? expires, false);
}

function NewSignup({ onClose }: { onClose: () => void }) {
  const { spacePath } = useSession();
  const [name, setName] = useState("");
  const [query, setQuery] = useState("*");
  const create = async () => {
    const body = { name, query, resourceType: "Stream" };
    const { id } = await call<Signup>("POST", `${spacePath}/signups`, { body });
    // Getting it activates it.
    await call("GET", spacePath + url`/signups/${id}`);
    go(href(["signups", id]));
  };
  return (
    <FormDialog title="New signup" verb="Create" onSubmit={create} onClose={onClose}>
      <Field label="Name" value={name} onChange={setName} required />
      <Field
        label="Streams"
        value={query}
        onChange={setQuery}
        help="A search, such as boiler.*"
        required
      />
    </FormDialog>
  );
}

export function SignupsPage() {
  const signups = useSignups();
  const add = (
    <Opener label="Add a signup" icon="plus" look="primary">
      {(close) => <NewSignup onClose={close} />}
    </Opener>
  );
  return (
    <Page title="Signups" actions={add}>
      <Loaded from={signups}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon="signups" title="No signups yet">
              <p>
                A program signs up for a set of streams, and then reads every change to them at its
                own pace. <code>weir read</code> makes one for itself.
              </p>
            </Empty>
          ) : (
            <Grid<Activity>
              label="Signups"
              count={all.length}
              rowAt={(index) => all[index]}
              columns={[
                {
                  title: "Name",
                  width: 180,
                  grow: 2,
                  cell: ({ signup }) => (
                    <a href={href(["signups", signup.id])}>{signup.name ?? signup.id}</a>
                  ),
                },
                {
                  title: "State",
                  width: 120,
                  cell: ({ signup }) => <SignupState signup={signup} />,
                },
                {
                  title: "Owner",
                  width: 120,
                  grow: 1,
                  cell: ({ signup }) => signup.owner.objectId,
                },
                { title: "Lag", width: 240, grow: 1, cell: lagOf },
                { title: "Expires if unused", width: 240, cell: expiryOf },
              ]}
            />
          )
        }
      </Loaded>
    </Page>
  );
}

/**
 * Follows the same streams through a signup of its own, since only the owner may read a signup, and
 * reading would count as use.
 */
async function follow(
  signups: string,
  { id, query }: Pick<Signup, "id" | "query">,
  signal: AbortSignal,
  onChanges: (changes: Change[]) => void,
): Promise<void> {
  const { resources } = await call<{ resources: { resourceId: string }[] }>(
    "GET",
    signups + url`/${id}/resources?count=${MOST_RESOURCES}`,
    { signal },
  );
  const resourceIds = resources.map(({ resourceId }) => resourceId);
  const body = { name: "Console view", resourceType: "Stream", query, resourceIds };
  const own = signups + url`/${(await call<Signup>("POST", signups, { body })).id}`;
  // If this fails, the signup expires by itself.
  const remove = () => void call("DELETE", own, { keepalive: true }).catch(() => undefined);
  addEventListener("pagehide", remove);
  try {
    let { bookmark } = await call<Signup>("GET", own, { signal });
    onChanges([]);
    for (;;) {
      const page = await call<{
        data: { resourceId: string; operation: string; events: JsonObject[] }[];
        bookmark: string;
      }>("GET", `${own}/updates${queryOf({ bookmark, wait: 20 })}`, { signal });
      bookmark = page.bookmark;
      onChanges(
        page.data
          .slice(-MOST_CHANGES)
          .flatMap(({ resourceId: stream, operation, events }) =>
            operation === "RemoveWindow"
              ? { stream, operation, events }
              : events
                  .slice(-MOST_CHANGES)
                  .map((event) => ({ stream, operation, events: [event] })),
          ),
      );
      await pause(250);
    }
  } finally {
    removeEventListener("pagehide", remove);
    remove();
  }
}

function describeEvent(event: JsonObject): string {
  const { Timestamp, Value, ...rest } = event;
  const others = Object.entries(rest).filter(([, value]) => value !== null);
  return [
    shown(Timestamp),
    shown(Value),
    ...others.map(([name, value]) => `${name} ${shown(value)}`),
  ]
    .filter(Boolean)
    .join(" · ");
}

function LiveChanges({ signup: { id, query } }: { signup: Signup }) {
  const signups = `${useSession().spacePath}/signups`;
  const [changes, setChanges] = useState<Change[]>();
  const [error, setError] = useState<Error>();
  const [frozen, setFrozen] = useState<Change[]>();
  const [attempts, setAttempts] = useState(0);
  useEffect(() => {
    const control = new AbortController();
    const add = (more: Change[]) => {
      setError(undefined);
      setChanges((old = []) => [...more.toReversed(), ...old].slice(0, MOST_CHANGES));
    };
    follow(signups, { id, query }, control.signal, add).catch(async (thrown: unknown) => {
      if (control.signal.aborted) return;
      setError(asError(thrown));
      if (!(thrown instanceof ApiError && thrown.status === 0)) return;
      await pause(2000);
      setAttempts(attempts + 1);
    });
    return () => control.abort();
  }, [signups, id, query, attempts]);

  const freeze = (
    <Check
      label="Hold still"
      checked={!!frozen}
      onChange={(on) => setFrozen(on ? (changes ?? []) : undefined)}
    />
  );
  const rows = frozen ?? changes;
  return (
    <Card title="Changes from now on, newest first" actions={freeze}>
      <Failure error={error} />
      {rows?.length === 0 && <Empty icon="waiting" title="Waiting for a change" />}
      {!!rows?.length && (
        <Table<Change>
          label="Changes"
          rows={rows}
          columns={[
            {
              title: "Operation",
              cell: ({ operation }) => <span class={`operation ${operation}`}>{operation}</span>,
            },
            {
              title: "Stream",
              cell: ({ stream }) => <a href={href(["streams", stream])}>{stream}</a>,
            },
            { title: "Event", cell: ({ events }) => events.map(describeEvent).join(" to ") },
          ]}
        />
      )}
    </Card>
  );
}

export function SignupPage({ id }: { id: string }) {
  const { spacePath } = useSession();
  const signups = useSignups();
  const activity = signups.data?.find(({ signup }) => signup.id === id);
  const remove = async () => {
    await call("DELETE", spacePath + url`/signups/${id}`);
    go(href(["signups"]));
  };
  return (
    <Page
      title={activity?.signup.name ?? id}
      parent={["Signups", "signups"]}
      badge={activity && <SignupState signup={activity.signup} />}
      actions={
        activity && (
          <Confirmed label="Delete" question="Delete this signup?" run={remove}>
            The program that reads it will have to sign up again, and misses the changes in between.
          </Confirmed>
        )
      }
    >
      <Loaded from={signups}>
        {() =>
          activity ? (
            <>
              <Card>
                <Facts
                  of={[
                    ["Id", id],
                    ["Owner", activity.signup.owner.objectId],
                    ["Follows", activity.signup.query ?? "A list of streams"],
                    ["Lag", lagOf(activity)],
                    ["Expires if unused", expiryOf(activity)],
                  ]}
                />
              </Card>
              <LiveChanges signup={activity.signup} />
            </>
          ) : (
            <Notice tone="warning">There is no such signup that you may see.</Notice>
          )
        }
      </Loaded>
    </Page>
  );
}
