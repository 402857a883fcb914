import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { signOut, token, unreachableSince } from "./api/client";
import { useGet } from "./api/load";
import { Session, SessionContext, useSession, type Me } from "./api/session";
import { formatTime } from "./lib/format";
import { theme, zone } from "./lib/preferences";
import { go, href, param, route } from "./lib/route";
import { useStore } from "./lib/store";
import { AccessPage } from "./pages/access/access";
import { JobPage, NewJobPage } from "./pages/jobs/job";
import { JobsPage } from "./pages/jobs/jobs";
import { OverviewPage } from "./pages/overview";
import { RedeemLink, SignInPage } from "./pages/sign-in";
import { SignupPage, SignupsPage } from "./pages/signups";
import { SourcePage } from "./pages/sources/source";
import { NewSourcePage, SourcesPage } from "./pages/sources/sources";
import { StreamPage } from "./pages/streams/stream";
import { StreamsPage } from "./pages/streams/streams";
import { TrendPage } from "./pages/streams/trend";
import { NewTablePage, TablePage } from "./pages/tables/table";
import { TablesPage } from "./pages/tables/tables";
import { Toast } from "./ui/action";
import { choicesOf, Picker } from "./ui/fields";
import { Icon, type IconName } from "./ui/icon";
import { Empty, Loaded, Notice } from "./ui/states";

const SECTIONS: [IconName, string][] = [
  ["overview", "Overview"],
  ["streams", "Streams"],
  ["sources", "Sources"],
  ["jobs", "Push jobs"],
  ["signups", "Signups"],
  ["tables", "Tables"],
  ["access", "Access"],
];

/** Pages whose address does not begin with their section's name. */
const SECTION_OF: Record<string, string> = {
  trend: "streams",
  "new-source": "sources",
  "new-job": "jobs",
  "new-table": "tables",
};

function pageAt([section = "overview", name]: string[], session: Session): ComponentChildren {
  if (section === "overview") return <OverviewPage />;
  if (section === "streams") return name ? <StreamPage id={name} /> : <StreamsPage />;
  if (section === "trend") return <TrendPage />;
  if (section === "sources") return name ? <SourcePage name={name} /> : <SourcesPage />;
  if (section === "jobs") return name ? <JobPage name={name} /> : <JobsPage />;
  if (section === "signups") return name ? <SignupPage id={name} /> : <SignupsPage />;
  if (section === "tables") return name ? <TablePage name={name} /> : <TablesPage />;
  if (section === "new-table" && session.administersHub) return <NewTablePage />;
  if (section === "access" && session.administersTenant) return <AccessPage />;
  if (section === "new-source" && session.administersHub) return <NewSourcePage />;
  if (section === "new-job" && session.administersHub) return <NewJobPage />;
  return (
    <Empty icon="overview" title="There is no such page, or your role does not include it">
      <a href={href([])}>Go to the overview</a>
    </Empty>
  );
}

function ScopePickers({ section }: { section: string }) {
  const { me, tenant, namespace, tenantPath } = useSession();
  const options = { every: 5000 };
  const tenants = useGet<{ Id: string }[]>(
    me.hub_wide ? "/api/v1/Tenants?count=10000" : null,
    options,
  );
  const spaces = useGet<{ Id: string }[]>(`${tenantPath}/Namespaces`, options);
  const picker = (
    label: string,
    value: string,
    all: { Id: string }[] = [],
    move: (id: string) => string,
  ) => {
    const ids = [...new Set([value, ...all.map(({ Id }) => Id)])].sort();
    return (
      ids.length > 1 && (
        <Picker {...{ label, value }} choices={choicesOf(ids)} onChange={(id) => go(move(id))} />
      )
    );
  };
  return (
    <>
      {picker("Tenant", tenant, tenants.data, (id) =>
        href([section], { tenant: id, namespace: null }),
      )}
      {picker("Namespace", namespace, spaces.data, (id) => href([section], { namespace: id }))}
    </>
  );
}

function Sidebar({ section }: { section: string }) {
  const { me, administersTenant } = useSession();
  return (
    <aside class="sidebar">
      <a class="brand" href={href([])}>
        <img src="/console/icon.svg" alt="" />
        Weir
      </a>
      <nav aria-label="Main">
        {SECTIONS.filter(([name]) => name !== "access" || administersTenant).map(
          ([name, title]) => (
            <a key={name} href={href([name])} aria-current={name === section && "page"}>
              <Icon name={name} />
              {title}
            </a>
          ),
        )}
      </nav>
      <footer>
        <ScopePickers section={section} />
        <Picker
          label="Times"
          value={zone.value}
          choices={[
            ["local", "Local"],
            ["utc", "UTC"],
          ]}
          onChange={(value) => zone.set(value)}
        />
        <Picker
          label="Theme"
          value={theme.value}
          choices={[
            ["light", "Light"],
            ["dark", "Dark"],
          ]}
          onChange={(value) => theme.set(value)}
        />
        <div class="account">
          <span title={me.client}>
            {me.client}
            <small>{me.role === "none" ? "" : me.role}</small>
          </span>
          <button class="small" onClick={() => signOut()}>
            Sign out
          </button>
        </div>
      </footer>
    </aside>
  );
}

function Disconnected() {
  const since = useStore(unreachableSince);
  return (
    since !== null && (
      <div class="disconnected">
        <Notice tone="bad">
          <strong>The hub has not answered since {formatTime(since, false)}.</strong> What is shown
          is out of date. Check that the hub is running; this page reconnects by itself.
        </Notice>
      </div>
    )
  );
}

function SignedIn() {
  const me = useGet<Me>("/weir/v1/me", { every: 5000 });
  const { path } = route.value;
  const main = useRef<HTMLElement>(null);
  const place = JSON.stringify([path, param("tenant"), param("namespace")]);
  // So that Tab goes on in the new page, and not in the sidebar.
  useEffect(() => main.current?.focus(), [place]);

  const frame = (who: Me) => {
    const session = new Session(
      who,
      param("tenant") || who.tenant,
      param("namespace") || "default",
    );
    const first = path[0] ?? "overview";
    return (
      <SessionContext.Provider value={session}>
        <div class="frame">
          <Sidebar section={SECTION_OF[first] ?? first} />
          <main key={place} ref={main} tabIndex={-1}>
            <Disconnected />
            {pageAt(path, session)}
          </main>
        </div>
      </SessionContext.Provider>
    );
  };
  return (
    <>
      {!me.data && <Disconnected />}
      <Loaded from={me}>{frame}</Loaded>
    </>
  );
}

/** Renders everything anew when the address or a preference changes, so pages just read those. */
export function App() {
  const { path } = useStore(route);
  const isSignedIn = useStore(token) !== "";
  useStore(theme);
  useStore(zone);
  return (
    <>
      {path[0] === "sign-in" ? <RedeemLink /> : isSignedIn ? <SignedIn /> : <SignInPage />}
      <Toast />
    </>
  );
}
