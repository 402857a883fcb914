#pragma once

#include "model/json_reader.h"
#include "model/stream.h"
#include "model/type_json.h"

namespace weir::api::omf {

// OMF allows slashes in ids, and SDS does not.
std::string sds_id(std::string_view omf_id);

// The SDS type for an item of a type message, checked. Null for a static type, which is not stored.
Result<TypePtr> read_omf_type(const Json& item, const TypeLookup& find_type);

// An item of a container message. What it leaves out stays as it is in a stream that exists.
class Container {
 public:
  // A mistake is recorded in the document.
  explicit Container(const Json& item);

  const std::string& id() const { return given_.id; }
  Stream applied_to(Stream existing) const;

 private:
  Stream given_;
  std::string data_source_;
  bool has_name_, has_description_, has_tags_, has_metadata_, has_indexes_, has_overrides_;
};

}  // namespace weir::api::omf
