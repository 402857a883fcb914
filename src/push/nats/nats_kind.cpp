#include "push/bus/bus_destination.h"
#include "push/bus/bus_settings.h"
#include "push/connection_settings.h"
#include "push/destination_kinds.h"

namespace weir::push {
namespace {

Result<DestinationPlan> plan_nats(const DestinationSettings& settings) {
  const Settings& destination = settings.destination;
  const std::string& text = destination.text("subject");
  if (text.starts_with('$'))
    return destination.blame("subject", "subjects that begin with $ belong to the server");
  Topic subject = WEIR_TRY(
      destination.check("subject", Topic::parse(text, settings.job.text("name"), ".*> $")));
  if (const Status valid = link::check_nats_subject(subject.example(), false); !valid.ok())
    return destination.blame("subject", valid.message());
  const link::NatsAccess access = WEIR_TRY(read_nats_access(settings));
  return plan_bus(
      {.open = [access](const std::stop_token&) { return link::open_nats_publisher(access); },
       .topic = std::move(subject)});
}

}  // namespace

DestinationKind nats_kind() {
  return {.name = "nats",
          .help = "Publishes to a stream of NATS JetStream.",
          .formats = plain_formats(),
          .connection_settings = bus_connection_settings(nats_settings()),
          .settings = {{.name = "subject",
                        .help = "One that a stream takes. It may hold "
                                "[placeholders](destinations.md#nats-jetstream).",
                        .required = true}},
          .plan = plan_nats};
}

}  // namespace weir::push
