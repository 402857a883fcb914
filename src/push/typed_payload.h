#pragma once

#include "feed/cursor.h"
#include "model/event_writer.h"

namespace weir::push {

// A RemoveWindow is one record; any other row is one of its own.
constexpr std::uint32_t rows_per_record(Operation operation) {
  return operation == Operation::kRemoveWindow ? 2 : 1;
}

// Builds one message of the `typed` format, which docs/push.md describes.
class TypedPayload {
 public:
  TypedPayload(std::size_t most_records, std::size_t most_bytes)
      : most_records_(most_records), most_bytes_(most_bytes) {}

  // Adds the records that fit, and returns how many rows those are. A first record always fits.
  std::uint32_t add(const feed::Update& update);
  std::size_t records() const { return records_; }
  // Valid until `clear`.
  std::string_view finish();
  void clear();

 private:
  // Which properties of a type go where in a record.
  struct Roles {
    store::TypeHandle type;
    const Field* value = nullptr;
    const Field* quality = nullptr;
    std::vector<const Field*> others;
  };

  void assign_roles(const store::TypeHandle& type);
  void write_record(const feed::Update& update, std::uint32_t row);
  void write_keys(const feed::Update& update, std::uint32_t row);
  void write_values(const Rows& rows, std::uint32_t row);

  const std::size_t most_records_;
  const std::size_t most_bytes_;
  Buffer out_;
  std::size_t records_ = 0;
  EventWriter events_;
  Roles roles_;
};

}  // namespace weir::push
