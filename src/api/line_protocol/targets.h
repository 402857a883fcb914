#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "api/line_protocol/scanner.h"
#include "base/hash.h"
#include "store/catalog/catalog.h"
#include "store/write_request.h"

namespace weir::api::line_protocol {

// Where the values of one type of stream go in a request.
struct Sink {
  store::TypeHandle type;
  const Field* value = nullptr;  // Null if line protocol cannot write to the type.
  std::uint32_t block = 0;
};

struct Target {
  StreamNumber stream;
  const Sink* sink;  // Valid until the next lookup.
};

// Finds the stream for each field of one request, and adds those that do not exist to the request.
class Targets {
 public:
  explicit Targets(store::WriteRequest& request) : request_(request) {}

  // A new stream gets the type of the field's value.
  Target find(const store::Catalog& catalog, const Point& point, const FieldValue& field);

 private:
  // A stream that exists or that the request creates; `type` is null if there is none.
  struct Known {
    StreamNumber stream{};
    std::string_view id;
    const store::TypeHandle* type = nullptr;
  };

  Known look_up(const store::Catalog& catalog, std::string_view id) const;
  Known find_or_add(const store::Catalog& catalog, std::string_view id, TypeCode value_type);
  const Sink* add_sink(const store::TypeHandle& type);

  store::WriteRequest& request_;
  StreamNumber expected_{};
  Buffer id_;
  std::vector<Sink> sinks_;
  // By folded id: the index among the request's new streams, and the type.
  boost::unordered_flat_map<std::string, std::pair<std::uint32_t, const store::TypeHandle*>,
                            TextHash, std::equal_to<>>
      added_;
};

}  // namespace weir::api::line_protocol
