#include "push/bus/bus_settings.h"

#include "base/text.h"
#include "push/connection_settings.h"

namespace weir::push {
namespace {

Setting bus_timeout_setting() {
  return {.name = "timeout",
          .kind = Setting::Kind::kDuration,
          .preset = "30s",
          .help = "Without an answer for this long, the connection is given up and tried anew.",
          .least = 1'000,
          .most = 300'000};
}

Result<link::Servers> read_servers(const DestinationSettings& settings, std::string_view scheme,
                                   std::string_view tls_scheme, std::uint16_t port) {
  const Settings& connection = settings.connection;
  link::Servers servers{
      .username = connection.find<std::string>("username").value_or(""),
      .password = connection.find<std::string>("password").value_or(""),
      .timeout = std::chrono::ceil<std::chrono::milliseconds>(connection.get<Ticks>("timeout"))};
  if (connection.has("password") && servers.username.empty())
    return connection.blame("password", "needs a username");

  const std::string_view urls = trim(connection.text("url"));
  if (urls.empty()) return connection.blame("url", "cannot be empty");
  const bool has_tls = same_word(urls.substr(0, tls_scheme.size()), tls_scheme);
  for (const std::string_view url : split(urls, ',')) {
    servers.addresses.push_back(
        WEIR_TRY(connection.check("url", parse_url(url, has_tls ? tls_scheme : scheme, port))));
  }
  const link::TlsOptions tls = WEIR_TRY(read_tls(settings));
  if (has_tls) servers.tls = tls;
  if (!has_tls && !(tls.ca_file + tls.key_file).empty()) {
    return connection.blame(
        "url", fmt::format("certificates need an address that starts with {}://", tls_scheme));
  }
  return servers;
}

}  // namespace

SettingList kafka_settings() {
  return {{.name = "url",
           .help = "`kafka://HOST[:9092]`, or `kafkas://` for TLS. Commas separate several.",
           .required = true},
          {.name = "mechanism",
           .preset = "PLAIN",
           .help = "Of SASL, which is used if there is a `username`.",
           .choices = {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}},
          bus_timeout_setting()};
}

Result<link::KafkaAccess> read_kafka_access(const DestinationSettings& settings) {
  return link::KafkaAccess{WEIR_TRY(read_servers(settings, "kafka", "kafkas", 9092)),
                           settings.connection.text("mechanism")};
}

SettingList nats_settings() {
  return {{.name = "url",
           .help = "`nats://HOST[:4222]`, or `tls://` for TLS. Commas separate several.",
           .required = true},
          {.name = "token", .help = "Instead of a `username`.", .secret = true},
          {.name = "credentials_file", .help = "Instead, a `.creds` file: a user's JWT and seed."},
          bus_timeout_setting()};
}

Result<link::NatsAccess> read_nats_access(const DestinationSettings& settings) {
  const Settings& connection = settings.connection;
  const bool has_token = connection.has("token");
  if (int{connection.has("username")} + int{has_token} + int{connection.has("credentials_file")} >
      1) {
    return connection.blame(has_token ? "token" : "credentials_file",
                            "give only one of username, token and credentials_file");
  }
  const std::string credentials_file = WEIR_TRY(settings.file("credentials_file"));
  return link::NatsAccess{WEIR_TRY(read_servers(settings, "nats", "tls", 4222)),
                          connection.find<std::string>("token").value_or(""), credentials_file};
}

}  // namespace weir::push
