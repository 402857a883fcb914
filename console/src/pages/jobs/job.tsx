import { call } from "../../api/client";
import { useGet } from "../../api/load";
import { SessionContext, useSession } from "../../api/session";
import { useDeclarations } from "../../api/settings";
import { named, useStatus } from "../../api/status";
import type { JsonObject } from "../../lib/json";
import { go, href } from "../../lib/route";
import { Confirmed } from "../../ui/action";
import { StateBadge } from "../../ui/badge";
import { currentTab, Page, Tabs } from "../../ui/page";
import { Failure, Loaded, Notice } from "../../ui/states";
import { CopyAsToml } from "../../ui/toml";
import { jobTroubles, Troubles } from "../trouble";
import { JobEditor, SETTINGS_TABS } from "./editor";
import { jobPath, JobStatusTab } from "./status";

export function NewJobPage() {
  const { placement } = useSession();
  const loading = useDeclarations();
  return (
    <Page title="New push job" parent={["Push jobs", "jobs"]}>
      <Tabs tabs={SETTINGS_TABS} />
      <Loaded from={loading}>
        {(declarations) => (
          <JobEditor
            declarations={declarations}
            first={{
              ...placement,
              destination: { type: declarations.destinations[0]?.type ?? "" },
            }}
            tab={currentTab(SETTINGS_TABS)}
          />
        )}
      </Loaded>
    </Page>
  );
}

export function JobPage({ name }: { name: string }) {
  const session = useSession();
  const status = useStatus();
  const job = named(status.data?.jobs, name);
  const declarations = useDeclarations().data;
  const saved = useGet<{ settings: JsonObject; origin: string }>(
    session.administersHub ? `${jobPath(name)}/settings` : null,
  );
  const settings = saved.data?.settings;
  const editable = saved.data?.origin === "api";
  const tabs = session.administersHub ? [...SETTINGS_TABS, "Status"] : ["Status"];
  const tab = currentTab(tabs);
  const remove = async () => {
    await call("DELETE", jobPath(name));
    go(href(["jobs"]));
  };
  return (
    <Page
      title={name}
      parent={["Push jobs", "jobs"]}
      badge={job && <StateBadge of={job} />}
      actions={
        <>
          {settings && <CopyAsToml table="job" settings={() => settings} />}
          {editable && (
            <Confirmed label="Delete" question={`Delete the job ${name}?`} run={remove}>
              Nothing more is sent, not even what waits. A new job of the same name goes on where
              this one was.
            </Confirmed>
          )}
        </>
      }
    >
      {job && <Troubles all={jobTroubles(job)} here />}
      {tabs.length > 1 && <Tabs tabs={tabs} />}
      {tab !== "Status" && <Failure error={saved.error} />}
      {settings && declarations && (
        <JobEditor
          {...{ declarations, tab }}
          first={settings}
          exists
          readOnly={!editable}
          onSaved={saved.reload}
        />
      )}
      {tab === "Status" && (
        <SessionContext.Provider value={settings ? session.movedTo(settings) : session}>
          <Loaded from={status}>
            {() =>
              job ? (
                <JobStatusTab job={job} settings={settings ?? {}} />
              ) : (
                <Notice tone="warning">There is no job {name}.</Notice>
              )
            }
          </Loaded>
        </SessionContext.Provider>
      )}
    </Page>
  );
}
