#include "api/sds/access_json.h"

#include "base/numbers.h"
#include "base/text.h"

namespace weir::api {
namespace {

constexpr std::string_view kEntries = "RoleTrusteeAccessControlEntries";
// By bit.
constexpr std::array<std::string_view, 5> kPermissionNames{"Read", "Write", "Delete",
                                                           "ManageAccessControl", "Share"};

// A number, or names joined by commas.
Permissions read_permissions(const Json& json) {
  const std::string text = json.present() ? json.scalar_text() : "0";
  if (const auto number = parse_integer<Permissions>(text); number && *number <= kAllPermissions)
    return *number;
  Permissions permissions = 0;
  for (const std::string_view part : split(text, ',')) {
    const std::string_view name = trim(part);
    const auto* known =
        std::ranges::find_if(kPermissionNames, [&](auto each) { return same_word(each, name); });
    if (known != kPermissionNames.end()) {
      permissions |= 1 << (known - kPermissionNames.begin());
    } else if (same_word(name, "All")) {
      permissions = kAllPermissions;
    } else if (!same_word(name, "None")) {
      json.fail(fmt::format("{} is not a number up to 31, or one of: {}", quote(name),
                            join(kPermissionNames, ", ")));
    }
  }
  return permissions;
}

}  // namespace

Trustee read_trustee(const Json& json) {
  constexpr std::array<std::string_view, 4> kKinds{"None", "User", "Client", "Role"};
  const std::size_t kind = json["Type"].choice(kKinds).value_or(0);
  if (kind == 0) json["Type"].fail("a trustee is a Client (2) or a Role (3)");
  return {static_cast<Trustee::Kind>(kind), json["ObjectId"].text(), json["TenantId"].text()};
}

void write_trustee(JsonWriter& json, const Trustee& trustee) {
  json.begin_object().member("Type", static_cast<int>(trustee.kind)).member("ObjectId", trustee.id);
  json.member_or_null("TenantId", trustee.tenant).end_object();
}

std::vector<AccessEntry> read_access_entries(const Json& json) {
  constexpr std::array<std::string_view, 2> kAccessTypes{"Allowed", "Denied"};
  if (!json[kEntries].present())
    json[kEntries].fail("an access list needs this array, even if it is empty");
  std::vector<AccessEntry> entries;
  for (const Json& entry : json[kEntries].items()) {
    entries.push_back({read_trustee(entry["Trustee"]),
                       entry["AccessType"].choice(kAccessTypes) == 1U,
                       read_permissions(entry["AccessRights"])});
  }
  return entries;
}

std::string access_entries_json(const std::vector<AccessEntry>& entries) {
  Buffer text;
  JsonWriter json(text);
  json.begin_object().key(kEntries).begin_array();
  for (const AccessEntry& entry : entries) {
    write_trustee(json.begin_object().key("Trustee"), entry.trustee);
    json.member("AccessType", entry.denies ? 1 : 0)
        .member("AccessRights", entry.permissions)
        .end_object();
  }
  json.end_array().end_object();
  return text.str();
}

void write_permissions(JsonWriter& json, Permissions permissions) {
  json.begin_array();
  for (std::size_t bit = 0; bit < kPermissionNames.size(); ++bit) {
    if ((permissions >> bit & 1) != 0) json.value(kPermissionNames[bit]);
  }
  json.end_array();
}

}  // namespace weir::api
