import type { ComponentChildren } from "preact";
import { useSession } from "../api/session";
import type { Condition, HubStatus, JobStatus, SourceStatus, TableStatus } from "../api/status";
import { capitalised, formatSpan, plural } from "../lib/format";
import { href } from "../lib/route";
import { Notice } from "../ui/states";

/** Something that is wrong: why, and what to do about it. */
export interface Trouble {
  subject: string;
  tone: "warning" | "bad";
  why: string;
  remedy: string;
  link?: { label: string; to: string };
}

function toneOf({ state }: Condition): Trouble["tone"] | undefined {
  return state === "down" ? "bad" : state === "degraded" ? "warning" : undefined;
}

export function sourceTroubles(source: SourceStatus): Trouble[] {
  const subject = `Source ${source.name}`;
  const link = (label: string, tab: string) => ({
    label,
    to: href(["sources", source.name], { tab }),
  });
  const all: Trouble[] = [];
  const tone = toneOf(source);
  if (tone) {
    const base = { subject, tone, why: source.message };
    if (source.type === "opcua" && /certificate|trust/i.test(source.message)) {
      const remedy = "The hub and the server must each trust the other's valid certificate.";
      all.push({ ...base, remedy, link: link("Review certificates", "Certificates") });
    } else if (tone === "warning") {
      const remedy = "Each tag without a value says why; correct its address or type.";
      all.push({
        ...base,
        remedy,
        link: { label: "See the tags", to: href(["sources", source.name]) },
      });
    } else {
      const remedy = "Check that the device is on, and its address and login. Weir keeps trying.";
      all.push({ ...base, remedy, link: link("Check the settings", "Settings") });
    }
  }
  if (source.unstored_scans > 0) {
    const why = `${plural(source.unstored_scans, "scan")} could not be stored`;
    all.push({ subject, tone: "bad", why, remedy: "Keep free space on the hub's disk." });
  }
  if (source.overflows > 0) {
    const why = `the server dropped changes ${plural(source.overflows, "time")}`;
    all.push({
      subject,
      tone: "warning",
      why,
      remedy: "Raise the queue size, or shorten the poll.",
    });
  }
  return all;
}

export function jobTroubles(job: JobStatus): Trouble[] {
  const subject = `Job ${job.name}`;
  const link = (label: string, tab: string) => ({ label, to: href(["jobs", job.name], { tab }) });
  const all: Trouble[] = [];
  const tone = toneOf(job);
  if (tone) {
    const room = job.full_in_seconds;
    const isTight = room !== null && room < 30 * 86_400;
    const remedy =
      "Check that the destination is running, and its address and login. Weir keeps trying." +
      (isTight ? ` The backlog has room for about ${formatSpan(room)}.` : "");
    all.push({
      subject,
      tone,
      why: job.message,
      remedy,
      link: link("Check the destination", "Destination"),
    });
  }
  if (job.parked > 0) {
    const why = `the destination refused ${plural(job.parked, "record")}`;
    const remedy = "They are parked. Remove the cause, and send them again.";
    all.push({ subject, tone: "warning", why, remedy, link: link("See why", "Status") });
  }
  const loss = job.losses.at(-1);
  if (loss) {
    const why = `it has lost ${plural(job.lost, "record")}, the latest as ${loss.cause}`;
    const remedy = "What history still holds can be resent.";
    all.push({ subject, tone: "bad", why, remedy, link: link("See the losses", "Status") });
  }
  return all;
}

export function tableTroubles(table: TableStatus): Trouble[] {
  const subject = `Table ${table.name}`;
  const link = (label: string, tab: string) => ({
    label,
    to: href(["tables", table.name], { tab }),
  });
  const all: Trouble[] = [];
  const tone = toneOf(table);
  if (tone) {
    const remedy = "Check the broker, and the table's connection and limits. Weir keeps trying.";
    all.push({
      subject,
      tone,
      why: table.message,
      remedy,
      link: link("Check the settings", "Settings"),
    });
  }
  if (table.rejected > 0) {
    const why = `it could not read ${plural(table.rejected, "message")}`;
    const remedy = "Correct the sender, or the columns.";
    all.push({ subject, tone: "warning", why, remedy, link: link("See why", "Rejected") });
  }
  return all;
}

export function storeTroubles(store: HubStatus["store"]): Trouble[] {
  const subject = "The store";
  const tone = toneOf(store);
  const remedy = "Check the data folder's disk. Free some space, or set a limit under [history].";
  const damaged =
    "Check the disk, and restore the data folder from a backup if those events matter.";
  return [
    ...(tone ? [{ subject, tone, why: store.message, remedy }] : []),
    ...store.damage.map((why): Trouble => ({ subject, tone: "bad", why, remedy: damaged })),
  ];
}

/** `here` leaves out the subject, on its own page. */
export function Troubles({ all, here }: { all: Trouble[]; here?: boolean }): ComponentChildren {
  const { administersHub } = useSession();
  return all.map(({ subject, tone, why, remedy, link }, index) => (
    <Notice key={index} tone={tone}>
      <strong>{here ? capitalised(why) : `${subject}: ${why}`}</strong>
      <p>
        {remedy}{" "}
        {administersHub && link && !location.hash.startsWith(link.to) && (
          <a href={link.to}>{link.label}</a>
        )}
      </p>
    </Notice>
  ));
}
