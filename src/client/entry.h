#pragma once

#include "client/changes.h"
#include "model/event_writer.h"

namespace weir::client {

// How an event of any type reads as a Timestamp, a Value and a Quality. The type must outlive it.
class EntryForm {
 public:
  explicit EntryForm(const RemoteType& type);

  // As JSON. The key; the parts of a compound one are joined by |.
  void write_timestamp(Buffer& out, EventWriter& writer, const Rows& rows, std::size_t row) const;
  // As JSON. The property called Value, or the only one beside the key, or an object of all those.
  void write_value(Buffer& out, EventWriter& writer, const Rows& rows, std::size_t row) const;
  // Empty if it is good, or if the type has none.
  std::string quality(const Rows& rows, std::size_t row) const;

 private:
  const Layout* layout_;
  const Field* key_ = nullptr;  // Null if it is compound.
  const Field* value_ = nullptr;
  const Field* quality_ = nullptr;
  // Those of a PI point.
  const Field* system_state_ = nullptr;
  const Field* is_questionable_ = nullptr;
};

// A JSON value as plain text: a string without its quotes and escapes, and null as nothing.
std::string plain_text(std::string_view json);

}  // namespace weir::client
