#pragma once

#include <string>
#include <string_view>

#include "store/environment.h"

// A small file that much else depends on. It is kept twice, as NAME and NAME.copy.
namespace weir::store {

inline constexpr std::string_view kMirrorSuffix = ".copy";

// After a crash or failure, reading gives the old contents or the new.
Status write_mirrored(FileSystem& files, const std::string& folder, const std::string& name,
                      std::string_view contents);

// Repairs either copy from the other. kNotFound if neither exists, kDamaged if neither is whole.
Result<Buffer> read_mirrored(const Environment& environment, const std::string& folder,
                             const std::string& name);

}  // namespace weir::store
