#include "base/hash.h"
#include "push/bus/bus_settings.h"
#include "table/subscription/subscription.h"

namespace weir::table {
namespace {

// Another subject gets another consumer, which begins anew.
link::NatsSource with_nats_consumer(link::NatsSource source, const Opening& opening) {
  if (opening.lasting_name.empty()) return source;
  source.consumer =
      fmt::format("{}.{:08x}", opening.lasting_name, hash_bytes(source.subject) >> 32);
  std::ranges::replace(source.consumer, '.', '_');
  return source;
}

Result<SubscriptionPlan> plan_nats_subscription(const SubscriptionSettings& settings) {
  const Settings& own = settings.own;
  const link::NatsAccess access =
      WEIR_TRY(push::read_nats_access({settings.table, own, own, "", settings.folder}));
  const link::NatsSource wanted{.stream = own.text("stream"),
                                .subject = own.find<std::string>("subject").value_or(""),
                                .prefetch = own.get<std::int64_t>("prefetch")};
  if (wanted.stream.size() > UINT8_MAX || wanted.stream.find('.') != std::string::npos ||
      !link::check_nats_subject(wanted.stream, false).ok())
    return own.blame("stream", "expected a stream's name, which has no dots, spaces or wildcards");
  if (const Status valid = link::check_nats_subject(wanted.subject, true);
      own.has("subject") && !valid.ok())
    return own.blame("subject", valid.message());

  SubscriptionPlan plan = settings.plan("nats");
  plan.topic_separator = '.';
  plan.open = [access, wanted](const Opening& opening, const std::stop_token& /*stop*/) {
    return link::open_nats_receiver(access, with_nats_consumer(wanted, opening));
  };
  if (plan.is_persistent) {
    plan.end = [access, wanted](const Opening& opening) {
      return link::delete_nats_consumer(access, with_nats_consumer(wanted, opening));
    };
    plan.identity = fmt::format("nats {} {}", wanted.stream, wanted.subject);
  }
  return plan;
}

}  // namespace

SubscriptionKind nats_subscription() {
  return {.name = "nats",
          .help = "A stream of NATS JetStream.",
          .settings = joined({push::nats_settings(),
                              {{.name = "stream", .help = "It must exist.", .required = true},
                               {.name = "subject",
                                .help = "Only these of its messages. Wildcards are `*` and `>`."}},
                              broker_settings()}),
          .plan = plan_nats_subscription};
}

}  // namespace weir::table
