#include "base/crypto.h"
#include "base/input.h"
#include "model/json_reader.h"
#include "model/json_writer.h"
#include "push/connection_settings.h"
#include "push/destination_kinds.h"
#include "push/google/jwt.h"
#include "push/http/web_service.h"

namespace weir::push {
namespace {

// In base64, this keeps a request under the 10 MB that Pub/Sub takes.
constexpr std::size_t kPubSubBytes = 7'000'000;
// A self-signed token must last exactly this.
constexpr Ticks kPubSubTokenLifetime = std::chrono::hours(1);

struct PubSubTopic {
  WebAccess access;
  std::string path;
  std::string ordering_key;
};

class PubSubDestination final : public Destination {
 public:
  PubSubDestination(const PubSubTopic& topic, const Surroundings& job)
      : service_(topic.access, job.clock),
        topic_(topic),
        job_(job.job),
        payload_(job.format.make(job.payload)) {}

  Payload& payload() override { return *payload_; }
  Status prepare(const std::stop_token& stop) override { return service_.log_in(stop); }

  Receipt send(const Shipment& shipment, const std::stop_token& stop) override {
    const Message& message = shipment.messages.front();
    Buffer body;
    JsonWriter json(body);
    json.begin_object()
        .key("messages")
        .begin_array()
        .begin_object()
        .member("data", encode_base64(message.body.view()));
    json.key("attributes")
        .begin_object()
        .member("job", job_)
        .member("batch", message_id(shipment.parcel, message))
        .end_object();
    if (!topic_.ordering_key.empty()) json.member("orderingKey", topic_.ordering_key);
    json.end_object().end_array().end_object();
    return publish(body.view(), stop);
  }

  // A request without messages is turned down, but only once its token has been accepted.
  Status test(const std::stop_token& stop) override {
    const Status status = publish(R"({"messages":[]})", stop).status;
    return status.code() == Code::kInvalid ? Status() : status;
  }

 private:
  Receipt publish(std::string_view body, const std::stop_token& stop) {
    return service_.send({"POST", topic_.path, {{"Content-Type", "application/json"}}, body}, stop);
  }

  WebService service_;
  const PubSubTopic topic_;
  const std::string job_;
  const std::unique_ptr<Payload> payload_;
};

Result<DestinationPlan> plan_pubsub(const DestinationSettings& settings) {
  const Json account =
      Json::parse(WEIR_TRY(read_input(WEIR_TRY(settings.file("credentials_file")))));
  const std::string email = account["client_email"].text();
  const JwtSigner signer{
      "RS256",
      account["private_key"].text(),
      account["private_key_id"].text(),
      {{"iss", email}, {"sub", email}, {"aud", "https://pubsub.googleapis.com/"}}};
  const Settings& destination = settings.destination;
  const std::string project =
      destination.find<std::string>("project").value_or(account["project_id"].text());
  if (email.empty() || !signer.check().ok()) {
    return settings.connection.blame(
        "credentials_file",
        "this is not a service account's JSON key, with client_email and private_key");
  }
  if (project.empty())
    return destination.blame("project", "this key is required, as the credentials name no project");
  if (destination.text("topic").find('/') != std::string::npos)
    return destination.blame("topic", "expected just the topic's id");

  PubSubTopic topic{WEIR_TRY(read_web_access(settings)),
                    fmt::format("/v1/projects/{}/topics/{}:publish", link::percent_encode(project),
                                link::percent_encode(destination.text("topic"))),
                    destination.find<std::string>("ordering_key").value_or("")};
  while (topic.access.url.ends_with('/')) topic.access.url.pop_back();
  topic.access.get_token = [signer](link::HttpClient&, Time now,
                                    const std::stop_token&) -> Result<AccessToken> {
    return AccessToken{WEIR_TRY(signer.token(now, kPubSubTokenLifetime)), kPubSubTokenLifetime};
  };
  return DestinationPlan{.make =
                             [topic](const Surroundings& job) {
                               return std::make_unique<PubSubDestination>(topic, job);
                             },
                         .usual_bytes = kPubSubBytes,
                         .refuses_more = true};
}

}  // namespace

DestinationKind pubsub_kind() {
  return {
      .name = "pubsub",
      .help = "Publishes to Google Pub/Sub over its REST interface.",
      .formats = plain_formats(),
      .connection_settings =
          joined({{{.name = "credentials_file",
                    .help = "The JSON key of a service account that may publish.",
                    .required = true},
                   {.name = "url",
                    .preset = "https://pubsub.googleapis.com",
                    .help = "The service's endpoint, or a regional one."}},
                  web_link_settings()}),
      .settings = {{.name = "topic", .help = "The topic's id.", .required = true},
                   {.name = "project", .help = "Without it, that of the credentials."},
                   {.name = "ordering_key",
                    .help = "Lets a subscription keep the order, at up to 1 MB a second."}},
      .plan = plan_pubsub,
  };
}

}  // namespace weir::push
