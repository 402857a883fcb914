#pragma once

#include "push/parcel.h"

namespace weir::push {

// What the properties of a type mean to a job. Any of them may be missing.
struct Roles {
  store::TypeHandle type;
  bool is_tag = false;
  // The property Value, or else the only one beside the key.
  const Field* value = nullptr;
  // These go by name, and only beside a value.
  const Field* quality = nullptr;
  const Field* status = nullptr;
  const Field* raw = nullptr;
  // All but the key, the value and the quality.
  std::vector<const Field*> others;
};

// For one thread at a time.
class RoleCache {
 public:
  // Valid until the next call.
  const Roles& of(const store::StoredStream& stream) {
    return !known_.empty() && known_.front().type == stream.type ? known_.front()
                                                                 : find(stream.type);
  }

 private:
  const Roles& find(const store::TypeHandle& type);

  std::vector<Roles> known_;  // The last used is first.
};

// The field's value as JSON, but a string without its quotes and escapes. Empty for null.
std::string text_of(const Field& field, const RecordView& record);
std::string event_json(const RecordView& record);
// The metadata that is not Weir's own, as JSON members, each after a comma.
std::string user_fields_json(const store::StoredStream& stream);

}  // namespace weir::push
