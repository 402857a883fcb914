#pragma once

#include <string>

#include "base/time.h"

namespace weir::push {

// Makes the shared access signatures that Azure IoT Hub takes as passwords.
struct SasSigner {
  std::string resource;
  std::string key;     // Decoded.
  std::string policy;  // Empty for a device's own key.

  std::string token(Time expiry) const;
};

}  // namespace weir::push
