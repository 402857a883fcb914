#include "push/connection_settings.h"

#include "base/address.h"
#include "base/text.h"

namespace weir::push {

SettingList tls_settings() {
  return {
      {.name = "ca_file", .help = "PEM certificates to trust instead of the system's."},
      {.name = "certificate_file",
       .help = "A PEM client certificate, followed by its intermediates."},
      {.name = "key_file", .help = "The certificate's PEM key, without a passphrase."},
      {"verify", Setting::Kind::kBoolean, "true",
       "`false` accepts any server certificate, so that anyone on the way can read and alter the "
       "data."},
  };
}

Result<link::TlsOptions> read_tls(const DestinationSettings& settings) {
  link::TlsOptions tls;
  tls.ca_file = WEIR_TRY(settings.file("ca_file"));
  tls.certificate_file = WEIR_TRY(settings.file("certificate_file"));
  tls.key_file = WEIR_TRY(settings.file("key_file"));
  tls.verify = settings.connection.get<bool>("verify");
  if (tls.certificate_file.empty() != tls.key_file.empty()) {
    return settings.connection.blame(
        tls.key_file.empty() ? "certificate_file" : "key_file",
        "a client certificate needs both certificate_file and key_file");
  }
  return tls;
}

Result<std::string> read_host(const Settings& settings, std::string_view key) {
  const Result<Address> address = parse_address(trim(settings.text(key)), 0);
  if (address.ok() && address->port == 0) return address->host;
  return settings.blame(key, "expected just a host name; the port has a key of its own");
}

std::vector<std::string_view> plain_formats() { return {"typed", "scada", "line"}; }

}  // namespace weir::push
