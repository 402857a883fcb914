#include "base/crypto.h"
#include "base/text.h"
#include "link/http.h"
#include "push/azure/sas_token.h"
#include "push/connection_settings.h"
#include "push/destination_kinds.h"
#include "push/mqtt/mqtt_destination.h"

namespace weir::push {
namespace {

// The hub allows 256 KB, properties included.
constexpr std::size_t kAzureBytes = 250'000;

// Errors never repeat any of the text, which holds a secret.
class ConnectionString {
 public:
  explicit ConnectionString(std::string_view text) {
    for (const std::string_view pair : split(text, ';')) {
      // At the first, since a key ends in more of them.
      const std::size_t equals = pair.find('=');
      if (equals != pair.npos)
        values_[fold_case(trim(pair.substr(0, equals)))] = trim(pair.substr(equals + 1));
    }
  }
  std::string get(std::string_view name) const {
    const auto found = values_.find(fold_case(name));
    return found == values_.end() ? "" : found->second;
  }
  bool has(std::string_view name) const { return !get(name).empty(); }
  bool uses_certificate() const { return same_word(get("x509"), "true"); }

  Status check() const {
    if (!has("DeviceId") && has("SharedAccessKeyName")) {
      return invalid(
          "this is the hub's service connection string; use that of a device, which has a "
          "DeviceId");
    }
    if (!has("HostName") || !has("DeviceId"))
      return invalid("expected HostName=...;DeviceId=...;SharedAccessKey=...");
    if (has("SharedAccessKey") + has("SharedAccessSignature") + uses_certificate() != 1) {
      return invalid(
          "it needs exactly one of SharedAccessKey, SharedAccessSignature and x509=true");
    }
    if (!decode_base64(get("SharedAccessKey"))) return invalid("its SharedAccessKey is not base64");
    return {};
  }

 private:
  TextMap values_;
};

Result<DestinationPlan> plan_azure(const DestinationSettings& settings) {
  const Settings& connection = settings.connection;
  const ConnectionString given(connection.text("connection_string"));
  if (const Status valid = given.check(); !valid.ok())
    return connection.blame("connection_string", valid.message());
  if (given.uses_certificate() && !connection.has("certificate_file")) {
    return connection.blame("connection_string", "x509=true needs certificate_file and key_file");
  }
  const std::string host = given.get("HostName");
  const std::string module = given.get("ModuleId");
  const std::string client_id = given.get("DeviceId") + (module.empty() ? "" : "/" + module);
  const std::string path =
      "devices/" + given.get("DeviceId") + (module.empty() ? "" : "/modules/" + module);

  MqttAccess access = WEIR_TRY(read_cloud_access(
      settings, given.has("GatewayHostName") ? given.get("GatewayHostName") : host, client_id));
  access.options.username = fmt::format("{}/{}/?api-version=2021-04-12", host, client_id);
  if (given.has("SharedAccessSignature"))
    access.options.password = given.get("SharedAccessSignature");
  if (given.has("SharedAccessKey")) {
    const SasSigner signer{host + "/" + path, *decode_base64(given.get("SharedAccessKey")),
                           given.get("SharedAccessKeyName")};
    access.make_password = [signer, lifetime = access.password_lifetime](Time now) {
      return signer.token(now + lifetime);
    };
  }

  const Format& format = *std::ranges::find(formats(), settings.job.text("format"), &Format::name);
  std::string properties =
      "&$.ct=" + link::percent_encode(split(format.content_type, ';').front()) + "&$.ce=utf-8";
  for (const auto& [name, value] :
       settings.destination.find<TextMap>("properties").value_or(TextMap())) {
    properties += fmt::format("&{}={}", link::percent_encode(name), link::percent_encode(value));
  }
  const Result<Topic> topic = Topic::parse(path + "/messages/events/", "");
  if (!topic.ok() || !link::check_mqtt_topic(path).ok())
    return connection.blame("connection_string", "its DeviceId cannot be part of a topic");
  DestinationPlan plan = plan_publisher(
      settings, std::move(access), *topic,
      {.topic_suffix = [properties](const std::string& id) { return "$.mid=" + id + properties; }});
  plan.usual_bytes = kAzureBytes;
  plan.refuses_more = true;
  return plan;
}

}  // namespace

DestinationKind azure_kind() {
  return {
      .name = "azure",
      .help = "Sends device-to-cloud messages to Azure IoT Hub over MQTT.",
      .formats = plain_formats(),
      .connection_settings =
          joined({{{.name = "connection_string",
                    .help = "That of a device or module. Best given as `${NAME}`.",
                    .required = true,
                    .secret = true},
                   token_lifetime_setting()},
                  cloud_link_settings("100", {})}),
      .settings =
          {{"properties", Setting::Kind::kTextMap, {}, "Application properties of every message."}},
      .plan = plan_azure,
  };
}

}  // namespace weir::push
