#pragma once

#include <optional>

#include "base/time.h"
#include "store/system_log.h"

namespace weir::access {

struct Secret {
  std::uint64_t number = 0;
  std::string description;
  Time expires = kMaxTime;
  std::string salt;
  // Secrets are 256 random bits, so a slow password hash would add nothing.
  std::string digest;
  // Signs the tokens that the secret gets, so that they end with it.
  std::string token_key;
};

struct Client {
  static constexpr std::string_view kPrefix = "client/";

  std::string id;
  std::string tenant;
  std::string name;
  std::vector<std::string> roles;
  bool enabled = true;
  bool hub_wide = false;
  // The record stays, so that no later client inherits what this one owned.
  bool deleted = false;
  std::chrono::seconds token_lifetime = std::chrono::hours(1);
  std::uint64_t secrets_made = 0;
  std::vector<Secret> secrets;
};

struct Role {
  static constexpr std::string_view kPrefix = "role/";

  std::string id;
  std::string tenant;
  std::string name;
  std::string description;
  std::string community;  // For a member role, which is part of its community's record.
};

struct Community {
  static constexpr std::string_view kPrefix = "community/";

  std::string id;
  std::string name;
  std::string description;
  std::string member_role;
  Time created;
  std::vector<std::string> tenants;  // The first one made it, and manages it.

  bool includes(std::string_view tenant) const;
};

// The records of one kind in the system log, by id.
template <typename Record>
class Records {
 public:
  explicit Records(store::SystemLog& system) : system_(&system) {}

  std::optional<Record> find(std::string_view id) const;
  std::vector<Record> all() const;
  Status put(const Record& record) const;
  Status erase(std::string_view id) const;

 private:
  store::SystemLog* system_;
};

}  // namespace weir::access
