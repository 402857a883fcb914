#include "access/sign_in_codes.h"

#include <algorithm>

#include "base/crypto.h"

namespace weir::access {

std::string SignInCodes::issue(const std::string& client_id, std::string token) {
  constexpr std::size_t kCodeBytes = 24;
  const std::lock_guard lock(mutex_);
  drop_expired();
  if (std::ranges::count(pending_, client_id, &Pending::client_id) >= kMostPerClient)
    pending_.erase(std::ranges::find(pending_, client_id, &Pending::client_id));
  pending_.push_back({encode_base64url(random_bytes(kCodeBytes)), client_id, std::move(token),
                      clock_.now() + kLifetime});
  return pending_.back().code;
}

Result<std::string> SignInCodes::redeem(std::string_view code) {
  const std::lock_guard lock(mutex_);
  drop_expired();
  const auto found = std::ranges::find_if(
      pending_, [&](const Pending& each) { return same_secret(each.code, code); });
  if (found == pending_.end())
    return Status(Code::kForbidden, "this sign-in link has been used or has expired");
  std::string token = std::move(found->token);
  pending_.erase(found);
  return token;
}

void SignInCodes::drop_expired() {
  std::erase_if(pending_,
                [now = clock_.now()](const Pending& each) { return each.expires <= now; });
}

}  // namespace weir::access
