#pragma once

#include <string_view>

namespace weir::table {

struct Message {
  std::string_view body;
  // Or the routing key.
  std::string_view topic;
};

}  // namespace weir::table
