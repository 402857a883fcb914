#include "push/azure/sas_token.h"

#include "base/crypto.h"
#include "link/http.h"

namespace weir::push {

std::string SasSigner::token(Time expiry) const {
  using link::percent_encode;
  const std::string subject = percent_encode(resource);
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(expiry - kUnixEpoch).count();
  const std::string signature =
      encode_base64(hmac_sha256(key, fmt::format("{}\n{}", subject, seconds)));
  return fmt::format("SharedAccessSignature sr={}&sig={}{}&se={}", subject,
                     percent_encode(signature),
                     policy.empty() ? "" : "&skn=" + percent_encode(policy), seconds);
}

}  // namespace weir::push
