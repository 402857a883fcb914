#include "base/input.h"
#include "push/connection_settings.h"
#include "push/destination_kinds.h"
#include "push/google/jwt.h"
#include "push/mqtt/mqtt_destination.h"

namespace weir::push {
namespace {

constexpr std::size_t kGoogleIotBytes = 256'000;

Result<DestinationPlan> plan_google_iot(const DestinationSettings& settings) {
  const Settings& connection = settings.connection;
  for (const std::string_view key : {"project", "region", "registry", "device"}) {
    if (connection.text(key).find_first_of("/{ ") != std::string::npos)
      return connection.blame(key, "expected just the id");
  }
  const std::string private_key = WEIR_TRY(read_input(WEIR_TRY(settings.file("private_key_file"))));
  const JwtSigner signer{
      connection.text("algorithm"), private_key, "", {{"aud", connection.text("project")}}};
  if (const Status valid = signer.check(); !valid.ok())
    return connection.blame("private_key_file", valid.message());

  MqttAccess access = WEIR_TRY(
      read_cloud_access(settings, WEIR_TRY(read_host(connection, "host")),
                        fmt::format("projects/{}/locations/{}/registries/{}/devices/{}",
                                    connection.text("project"), connection.text("region"),
                                    connection.text("registry"), connection.text("device"))));
  // The bridge ignores it, but MQTT allows no password without one.
  access.options.username = "unused";
  access.make_password = [signer, lifetime = access.password_lifetime](Time now) {
    return signer.token(now, lifetime);
  };

  std::string topic = fmt::format("/devices/{}/events", connection.text("device"));
  if (settings.destination.has("subfolder")) topic += "/" + settings.destination.text("subfolder");
  DestinationPlan plan = plan_publisher(
      settings, std::move(access), WEIR_TRY(read_topic(settings, "subfolder", topic)),
      {.hang_up_advice = "check that the registry has a Pub/Sub topic for telemetry"});
  plan.usual_bytes = kGoogleIotBytes;
  plan.refuses_more = true;
  return plan;
}

}  // namespace

DestinationKind google_iot_kind() {
  return {
      .name = "google-iot",
      .help =
          "Publishes telemetry by the protocol of Google's retired IoT Core, which ClearBlade runs "
          "on.",
      .formats = plain_formats(),
      .connection_settings =
          joined({{{.name = "host",
                    .help = "The MQTT host of your region or installation.",
                    .required = true},
                   {.name = "project", .help = "The project's id.", .required = true},
                   {.name = "region", .help = "Such as `europe-west1`.", .required = true},
                   {.name = "registry", .help = "The registry's id.", .required = true},
                   {.name = "device", .help = "The device's id.", .required = true},
                   {.name = "private_key_file",
                    .help = "The device's PEM key, which signs its tokens.",
                    .required = true},
                   {.name = "algorithm",
                    .preset = "RS256",
                    .help = "That of the key.",
                    .choices = {"RS256", "ES256"}},
                   token_lifetime_setting()},
                  cloud_link_settings("100", "500KB")}),
      .settings = {{.name = "subfolder",
                    .help = "Follows `/events/` in the topic. It may hold "
                            "[placeholders](destinations.md#mqtt)."}},
      .plan = plan_google_iot,
  };
}

}  // namespace weir::push
