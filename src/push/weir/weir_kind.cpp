#include "base/text.h"
#include "model/id.h"
#include "push/destination_kinds.h"
#include "push/http/defining_destination.h"
#include "push/http/web_service.h"
#include "push/weir/protocol.h"

namespace weir::push {
namespace {

// Before compression.
constexpr std::size_t kUsualForwardedBytes = 4'000'000;

struct Centre {
  WebAccess access;
  std::string parameters;  // Its tenant and namespace.
  std::string prefix;
};

class WeirDestination final : public DefiningDestination {
 public:
  WeirDestination(const Centre& centre, const Surroundings& job)
      : service_(centre.access, job.clock),
        parameters_(centre.parameters),
        site_{job.log_id, centre.prefix},
        sender_(link::percent_encode(
            fmt::format("{:x}/{}/{}", job.log_id, fold_case(job.job), centre.prefix))),
        payload_(forwarding::make_change_writer(site_)) {}

  Payload& payload() override { return *payload_; }
  Status prepare(const std::stop_token& stop) override { return service_.log_in(stop); }
  Status test(const std::stop_token& stop) override { return define({}, stop).status; }

 private:
  Receipt define(std::span<const store::StreamHandle> streams,
                 const std::stop_token& stop) override {
    return recoded(post("streams", "", forwarding::write_definitions(site_, streams), stop),
                   Code::kConflict, Code::kInvalid);
  }

  Receipt send_data(const Shipment& shipment, const std::stop_token& stop) override {
    std::string sender;
    if (shipment.course != Course::kResent) {
      sender =
          fmt::format("&sender={}.{}", shipment.course == Course::kLive ? "live" : "main", sender_);
    }
    const Message& message = shipment.messages.front();
    // For a single record, a conflict can only be a definition that changed under the request.
    return recoded(post("changes", sender, message.body.view(), stop), Code::kConflict,
                   message.end - message.begin > 1 ? Code::kStale : Code::kUnavailable);
  }

  Receipt post(std::string_view what, std::string_view more, std::string_view body,
               const std::stop_token& stop) {
    return service_.send({"POST",
                          fmt::format("/weir/v1/forward/{}?{}{}", what, parameters_, more),
                          {{"Content-Type", "application/octet-stream"}},
                          body},
                         stop);
  }

  WebService service_;
  const std::string parameters_;
  const forwarding::Site site_;
  const std::string sender_;
  const std::unique_ptr<Payload> payload_;
};

Result<DestinationPlan> plan_weir(const DestinationSettings& settings) {
  const Settings& destination = settings.destination;
  Centre centre{
      WEIR_TRY(read_web_access(settings)),
      fmt::format("tenant={}&namespace={}", link::percent_encode(destination.text("tenant")),
                  link::percent_encode(destination.text("namespace"))),
      destination.find<std::string>("prefix").value_or("")};
  if (const Status valid = check_id(centre.prefix + "x"); !valid.ok())
    return destination.blame("prefix", valid.message());
  WebAccess& access = centre.access;
  while (access.url.ends_with('/')) access.url.pop_back();
  access.use_client_credentials(access.url + "/identity/connect/token",
                                settings.connection.text("client_id"),
                                settings.connection.text("client_secret"), "");
  return DestinationPlan{.make =
                             [centre](const Surroundings& job) {
                               return std::make_unique<WeirDestination>(centre, job);
                             },
                         .usual_bytes = kUsualForwardedBytes,
                         .keeps_definitions = true};
}

}  // namespace

DestinationKind weir_kind() {
  return {
      .name = "weir",
      .help = "Forwards definitions and every change to another Weir, exactly once.",
      .formats = {"typed"},
      .connection_settings = joined(
          {{{.name = "url",
             .help = "The other hub, such as `https://centre:5590`.",
             .required = true},
            {.name = "client_id", .help = "A client of that hub that may write.", .required = true},
            {.name = "client_secret",
             .help = "Best given as `${NAME}`.",
             .required = true,
             .secret = true}},
           web_link_settings()}),
      .settings = {{.name = "tenant", .preset = kDefaultTenant, .help = "At the other hub."},
                   {.name = "namespace",
                    .preset = kDefaultNamespace,
                    .help = "At the other hub, where it must exist."},
                   {.name = "prefix", .help = "Goes before each stream's id, such as `north.`."}},
      .plan = plan_weir,
  };
}

}  // namespace weir::push
