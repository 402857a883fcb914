#include "push/connection_settings.h"
#include "push/destination_kinds.h"
#include "push/mqtt/mqtt_destination.h"

namespace weir::push {
namespace {

constexpr std::size_t kAwsBytes = 131'072;
constexpr std::size_t kAwsClientIdBytes = 128;
constexpr std::size_t kAwsTopicBytes = 256;
constexpr std::ptrdiff_t kAwsTopicSlashes = 7;
constexpr std::uint16_t kHttpsPort = 443;

// AWS answers a bad topic by closing the connection, which says nothing and would never end.
Status check_aws_topic(std::string_view topic) {
  constexpr std::string_view kBasicIngest = "$aws/rules/";
  if (topic.starts_with(kBasicIngest)) {
    const std::size_t slash = topic.find('/', kBasicIngest.size());
    topic.remove_prefix(slash == topic.npos ? topic.size() : slash + 1);
  } else if (topic.starts_with('$')) {
    return invalid("of the topics that begin with $, only $aws/rules/ can be published to");
  }
  if (topic.size() <= kAwsTopicBytes && std::ranges::count(topic, '/') <= kAwsTopicSlashes)
    return {};
  return invalid("AWS takes topics of at most {} bytes and {} slashes", kAwsTopicBytes,
                 kAwsTopicSlashes);
}

Result<DestinationPlan> plan_aws(const DestinationSettings& settings) {
  const Settings& connection = settings.connection;
  const std::string& client_id = connection.text("client_id");
  if (client_id.size() > kAwsClientIdBytes || client_id.starts_with('$')) {
    return connection.blame("client_id", "must be at most 128 bytes, and not begin with $");
  }
  if (!connection.has("certificate_file"))
    return connection.blame("certificate_file", "this key is required");
  MqttAccess access =
      WEIR_TRY(read_cloud_access(settings, WEIR_TRY(read_host(connection, "endpoint")), client_id));
  if (connection.find<bool>("alpn").value_or(access.options.broker.port == kHttpsPort))
    access.options.alpn = "x-amzn-mqtt-ca";

  Topic topic = WEIR_TRY(read_topic(settings, "topic", settings.destination.text("topic")));
  if (const Status valid = check_aws_topic(topic.example()); !valid.ok())
    return settings.destination.blame("topic", valid.message());
  DestinationPlan plan = plan_publisher(
      settings, std::move(access), std::move(topic),
      {.retain = settings.destination.get<bool>("retain"),
       .check_topic = check_aws_topic,
       .hang_up_advice = "check that the certificate's policy allows iot:Publish on the topic"});
  plan.usual_bytes = kAwsBytes;
  plan.refuses_more = true;
  return plan;
}

}  // namespace

DestinationKind aws_kind() {
  using Kind = Setting::Kind;
  return {
      .name = "aws",
      .help =
          "Publishes to AWS IoT Core with mutual TLS, so `certificate_file` and `key_file` are "
          "required.",
      .formats = plain_formats(),
      .connection_settings = joined(
          {{{.name = "endpoint",
             .help = "The account's data endpoint, such as `abc-ats.iot.eu-west-1.amazonaws.com`.",
             .required = true},
            {.name = "client_id", .help = "Usually the thing's name.", .required = true},
            {"alpn",
             Kind::kBoolean,
             {},
             "Whether to ask for `x-amzn-mqtt-ca`. The default is true on port 443."}},
           cloud_link_settings("90", "500KiB")}),
      .settings = {{.name = "topic",
                    .help = "It may hold [placeholders](destinations.md#mqtt).",
                    .required = true},
                   {"retain", Kind::kBoolean, "false",
                    "The policy must then allow `iot:RetainPublish`."}},
      .plan = plan_aws,
  };
}

}  // namespace weir::push
