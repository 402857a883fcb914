#include "push/bus/bus_settings.h"
#include "table/subscription/subscription.h"

namespace weir::table {
namespace {

Result<SubscriptionPlan> plan_kafka_subscription(const SubscriptionSettings& settings) {
  const Settings& own = settings.own;
  const link::KafkaAccess access =
      WEIR_TRY(push::read_kafka_access({settings.table, own, own, "", settings.folder}));
  const link::KafkaSource wanted{.topics = own.get<std::vector<std::string>>("topics"),
                                 .group = own.find<std::string>("group").value_or(""),
                                 .prefetch = own.get<std::int64_t>("prefetch")};
  if (wanted.topics.empty()) return own.blame("topics", "cannot be empty");
  for (const std::string& topic : wanted.topics) {
    if (const Status valid = link::check_kafka_topic(topic); !valid.ok())
      return own.blame("topics", valid.message());
  }
  SubscriptionPlan plan = settings.plan("kafka");
  plan.open = [access, wanted](const Opening& opening, const std::stop_token& stop) {
    link::KafkaSource source = wanted;
    source.is_lasting = !opening.lasting_name.empty();
    if (source.group.empty())
      source.group = source.is_lasting ? opening.lasting_name : "weir.passing";
    return link::open_kafka_receiver(access, source, stop);
  };
  if (plan.is_persistent && wanted.group.empty()) {
    plan.end = [access, wanted](const Opening& opening) {
      return link::rewind_kafka_group(access, {wanted.topics, opening.lasting_name});
    };
    plan.identity = "kafka";
  }
  return plan;
}

}  // namespace

SubscriptionKind kafka_subscription() {
  return {.name = "kafka",
          .help = "Every partition of some Kafka topics.",
          .settings = joined({push::kafka_settings(),
                              {{.name = "topics",
                                .kind = Setting::Kind::kTextList,
                                .help = "They must exist.",
                                .required = true},
                               {.name = "group",
                                .help = "Keeps the offsets, and must be this table's alone. The "
                                        "default is unique to the table and its hub."}},
                              broker_settings()}),
          .plan = plan_kafka_subscription};
}

}  // namespace weir::table
