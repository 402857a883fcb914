#pragma once

#include "base/settings.h"
#include "collect/opcua/certificate.h"

namespace weir::collect::opcua {

// Which server to connect to, how securely, and as whom.
struct Login {
  static const SettingList& settings();
  // Paths are relative to `folder`.
  static Result<Login> read(const Settings& source, const std::string& folder);

  // Files are read at each connection, so that a certificate can be replaced while the hub runs.
  struct Files {
    std::string certificate;
    std::string private_key;
    Result<Identity> load() const;
  };
  enum class Security { kNone, kSign, kEncrypt };

  std::string url;
  std::string host;
  Security security = Security::kEncrypt;
  std::vector<std::string_view> policies;  // Those allowed, best first.
  Ticks timeout{};
  std::optional<std::string> username;
  std::string password;
  bool allows_plain_password = false;
  bool allows_expired = false;
  std::optional<Files> user;
  std::optional<Files> application;
};

// Those that Weir can sign and encrypt with, best first.
const std::vector<std::string_view>& secure_policies();

}  // namespace weir::collect::opcua
