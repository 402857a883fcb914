import { useStatus, type JobStatus } from "../../api/status";
import { formatCount } from "../../lib/format";
import { href } from "../../lib/route";
import { StateBadge } from "../../ui/badge";
import { AddLink, Card, Page } from "../../ui/page";
import { Empty, Loaded } from "../../ui/states";
import { Table, type Column } from "../../ui/table";

function count(
  title: string,
  figure: "delivered" | "waiting" | "parked" | "lost",
): Column<JobStatus> {
  return { title, numeric: true, cell: (job) => formatCount(job[figure]) };
}

export function JobsPage() {
  const status = useStatus();
  return (
    <Page title="Push jobs" actions={<AddLink label="Add a push job" page="new-job" />}>
      <Loaded from={status}>
        {({ jobs }) =>
          jobs.length === 0 ? (
            <Empty icon="jobs" title="No push jobs yet">
              <p>
                A job sends the changes of its streams to a broker, a web service or a cloud, and
                stores them while that is away.
              </p>
            </Empty>
          ) : (
            <Card>
              <Table<JobStatus>
                label="Push jobs"
                rows={jobs}
                columns={[
                  {
                    title: "Name",
                    cell: ({ name }) => (
                      <a href={href(["jobs", name], { tab: "Status" })}>{name}</a>
                    ),
                  },
                  { title: "State", cell: (job) => <StateBadge of={job} /> },
                  { title: "Destination", cell: ({ destination }) => destination },
                  count("Delivered", "delivered"),
                  count("Waiting", "waiting"),
                  count("Parked", "parked"),
                  count("Lost", "lost"),
                  {
                    title: "Notes",
                    cell: (job) => <span class="prose">{job.message || job.description}</span>,
                  },
                ]}
              />
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
