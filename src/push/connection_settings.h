#pragma once

#include "link/link.h"
#include "push/destination.h"

// What the settings of several kinds of destination have in common.
namespace weir::push {

// `ca_file`, `certificate_file`, `key_file` and `verify`.
SettingList tls_settings();
Result<link::TlsOptions> read_tls(const DestinationSettings& settings);

// A setting that holds a host name, with no scheme or port.
Result<std::string> read_host(const Settings& settings, std::string_view key);

// The formats that any destination can carry as they are.
std::vector<std::string_view> plain_formats();

}  // namespace weir::push
