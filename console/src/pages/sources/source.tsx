import { call } from "../../api/client";
import { useGet } from "../../api/load";
import { SessionContext, useSession } from "../../api/session";
import { draftOf, useDeclarations, type Kind } from "../../api/settings";
import { sourcePath, type Source, type Tag } from "../../api/sources";
import { named, useStatus } from "../../api/status";
import type { JsonObject } from "../../lib/json";
import { go, href } from "../../lib/route";
import { Confirmed } from "../../ui/action";
import { StateBadge } from "../../ui/badge";
import { currentTab, Page, Tabs } from "../../ui/page";
import { Loaded } from "../../ui/states";
import { CopyAsToml, FromFileNotice } from "../../ui/toml";
import { sourceTroubles, Troubles } from "../trouble";
import { Browse } from "./browse";
import { Certificates } from "./certificates";
import { Import } from "./import";
import { SourceForm } from "./sources";
import { ReadOnlyTags, TagGrid } from "./tags";
import { TestRead } from "./test-read";

function tabsOf({ settings, tagSettings, editable }: Source): string[] {
  const hasTags = tagSettings.length > 0;
  return Object.entries({
    Tags: hasTags,
    "Test read": settings.type === "modbus",
    Browse: settings.type === "opcua",
    Certificates: settings.type === "opcua" && settings.security !== "none",
    Import: hasTags && editable,
    Settings: true,
  }).flatMap(([tab, isThere]) => (isThere ? tab : []));
}

function SourceTabs({
  source,
  kinds,
  onSaved,
}: {
  source: Source;
  kinds: Kind[];
  onSaved: () => void;
}) {
  const tabs = tabsOf(source);
  const tab = currentTab(tabs);
  const itsSession = useSession().movedTo(source.settings);
  return (
    <SessionContext.Provider value={itsSession}>
      <Tabs tabs={tabs} />
      {tab === "Tags" && <TagGrid source={source} tabs={tabs} />}
      {tab === "Test read" && <TestRead source={source} />}
      {tab === "Browse" && <Browse source={source} />}
      {tab === "Certificates" && <Certificates source={source} />}
      {tab === "Import" && <Import source={source} />}
      {tab === "Settings" && (
        <>
          {!source.editable && <FromFileNotice />}
          <SourceForm
            {...{ kinds, onSaved }}
            first={draftOf(source.settings)}
            exists
            readOnly={!source.editable}
          />
        </>
      )}
    </SessionContext.Provider>
  );
}

export function SourcePage({ name }: { name: string }) {
  const { administersHub } = useSession();
  const path = sourcePath(name);
  const status = named(useStatus().data?.sources, name);
  const declarations = useDeclarations();
  const saved = useGet<{ settings: JsonObject; origin: string }>(administersHub ? path : null);
  const editable = saved.data?.origin === "api";

  const remove = async () => {
    await call("DELETE", path);
    go(href(["sources"]));
  };
  const whole = async () => {
    const tag = await call<Tag[]>("GET", `${path}/tags`);
    // The tags of that file are among these.
    const settings = Object.entries(saved.data?.settings ?? {}).filter(
      ([key]) => !key.startsWith("tag_file"),
    );
    return {
      ...Object.fromEntries(settings),
      tag: tag.map(({ name, ...rest }) => ({ name, ...rest })),
    };
  };
  return (
    <Page
      title={name}
      parent={["Sources", "sources"]}
      badge={status && <StateBadge of={status} />}
      actions={
        <>
          {saved.data && <CopyAsToml table="source" settings={whole} />}
          {editable && (
            <Confirmed label="Delete" question={`Delete the source ${name}?`} run={remove}>
              Its tags are no longer read. Their history stays.
            </Confirmed>
          )}
        </>
      }
    >
      {status && <Troubles all={sourceTroubles(status)} here />}
      {administersHub ? (
        <Loaded from={saved}>
          {({ settings }) => (
            <Loaded from={declarations}>
              {({ sources: kinds }) => {
                const tagSettings =
                  kinds.find(({ type }) => type === settings.type)?.tag_settings ?? [];
                return (
                  <SourceTabs
                    source={{ name, settings, tagSettings, editable }}
                    kinds={kinds}
                    onSaved={saved.reload}
                  />
                );
              }}
            </Loaded>
          )}
        </Loaded>
      ) : (
        <ReadOnlyTags source={name} />
      )}
    </Page>
  );
}
