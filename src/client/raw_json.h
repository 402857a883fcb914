#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/batch.h"

// Splits JSON into parts that keep their own text, so that no number passes through a float.
// Only the outer structure is checked. The parts point into `json`, which gains spare capacity.
namespace weir::client {

struct RawMember {
  std::string name;
  std::string_view value;
};
Result<std::vector<RawMember>> split_object(std::string& json);
Result<std::vector<std::string_view>> split_array(std::string& json);

// One reply of the Change Broker, with names in any letter case.
struct UpdatesPage {
  struct Entry {
    std::string id;
    Operation operation = Operation::kUpdate;
    std::size_t first = 0;  // Among `events`.
    std::size_t count = 0;
    // From Weir, for a stream that has been deleted or retyped since.
    std::string deleted_type_id;
    bool ends_stream = false;
  };
  std::vector<Entry> entries;
  std::vector<std::string_view> events;
  std::string bookmark;
};
Result<UpdatesPage> split_updates(std::string& json);

}  // namespace weir::client
