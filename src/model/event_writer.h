#pragma once

#include <array>

#include "base/buffer.h"
#include "model/layout.h"

namespace weir {

// Writes events as SDS JSON. For one thread at a time.
class EventWriter {
 public:
  // Unless `verbose`, members that hold their default are left out. Keys never are.
  explicit EventWriter(bool verbose = true) : verbose_(verbose) {}

  // Rows of the layout's key shape give objects that hold only the key.
  void write_event(Buffer& out, const Layout& layout, const Rows& rows, std::size_t row) {
    write_object(out, layout, rows, row, rows.columns.size() == 1);
  }
  void write_keys(Buffer& out, const Layout& layout, const Rows& rows, std::size_t row) {
    write_object(out, layout, rows, row, true);
  }
  // Separated by commas, without brackets.
  void write_events(Buffer& out, const Layout& layout, const Rows& rows, std::size_t begin,
                    std::size_t end);

  // The values alone, as an array in the type's order.
  void write_table_row(Buffer& out, const Layout& layout, const Rows& rows, std::size_t row);

  // The value of any of the layout's own fields.
  void write_member(Buffer& out, const Layout& layout, const Field& field, const Rows& rows,
                    std::size_t row);
  // The value of a field that is not a key.
  void write_value(Buffer& out, const Field& field, const Rows& rows, std::size_t row);
  // In quotes. Cheap when it repeats, as it does across the streams of one scan.
  void write_time(Buffer& out, Time time);

 private:
  void write_object(Buffer& out, const Layout& layout, const Rows& rows, std::size_t row,
                    bool key_only);
  bool omits(const Field& field, const Rows& rows, std::size_t row) const;

  bool verbose_;
  Time remembered_time_ = Time::min();
  std::array<char, 32> remembered_text_{};
  std::size_t remembered_size_ = 0;
};

}  // namespace weir
