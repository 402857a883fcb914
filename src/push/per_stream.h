#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "store/catalog/definitions.h"

namespace weir::push {

// Something that is worked out once for each definition of a stream. For one thread at a time.
template <typename Value>
class PerStream {
 public:
  // Valid until the next call.
  template <typename Make>
  Value& get(const store::StreamHandle& stream, Make make) {
    auto& [known, value] = values_[index_of(stream->number)];
    if (known != stream) {
      value = make(*stream);
      known = stream;
    }
    return value;
  }

 private:
  boost::unordered_flat_map<std::uint32_t, std::pair<store::StreamHandle, Value>> values_;
};

}  // namespace weir::push
