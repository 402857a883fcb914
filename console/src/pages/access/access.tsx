import { currentTab, Page, Tabs } from "../../ui/page";
import { Clients } from "./clients";
import { Communities } from "./communities";
import { Namespaces } from "./namespaces";
import { Roles } from "./roles";

const TABS = ["Clients", "Roles", "Namespaces", "Communities"];

export function AccessPage() {
  const tab = currentTab(TABS);
  return (
    <Page title="Access">
      <Tabs tabs={TABS} />
      {tab === "Clients" && <Clients />}
      {tab === "Roles" && <Roles />}
      {tab === "Namespaces" && <Namespaces />}
      {tab === "Communities" && <Communities />}
    </Page>
  );
}
