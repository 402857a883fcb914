#include "store/history/last_events.h"

#include "base/bytes.h"

namespace weir::store {

LastEvents::LastEvents(std::uint32_t stored_streams)
    : slots_(stored_streams, Slot{.state = State::kUnknown}) {}

KeyView LastEvents::key_of(const Slot& slot, const Rows& like) {
  return {slot.key_word, like.columns[0].is_text() ? ByteReader(slot.packed).text() : ""};
}

void LastEvents::pack(Slot& slot, const Rows& rows, std::size_t row) {
  slot.state = State::kKnown;
  slot.key_word = rows.key(row).word;
  // Mostly the same size as before, so nothing is allocated or called.
  std::size_t size = 0;
  const auto append = [&](const void* bytes, std::size_t count) {
    if (slot.packed.size() < size + count) slot.packed.resize(size + count);
    std::memcpy(slot.packed.data() + size, bytes, count);
    size += count;
  };
  for (const Column& column : rows.columns) {
    if (column.is_text()) {
      const std::string_view text = column.text(row);
      char length[kMaxVarintBytes];
      append(length, put_varint(length, text.size()) - length);
      append(text.data(), text.size());
    } else if (&column != rows.columns.data()) {
      append(&column.words[row], sizeof(std::int64_t));
    }
  }
}

void LastEvents::apply(const Batch& batch) {
  for (const Change& change : batch.changes) {
    if (index_of(change.stream) >= slots_.size()) slots_.resize(index_of(change.stream) + 1);
    Slot& slot = slots_[index_of(change.stream)];
    ++slot.stamp;
    if (slot.state == State::kUnknown) continue;

    const Rows& rows = batch.rows_of(change);
    std::size_t highest = change.first;
    for (std::size_t row = highest + 1; row < change.end(); ++row) {
      if (rows.key(row) >= rows.key(highest)) highest = row;
    }
    const bool is_empty = slot.state == State::kEmpty;
    if (!is_empty && rows.key(highest) < key_of(slot, rows)) continue;
    if (!is_removal(change.operation)) {
      pack(slot, rows, highest);
    } else if (!is_empty) {
      slot.state = State::kUnknown;
    }
  }
}

bool LastEvents::get(StreamNumber stream, Rows& rows) const {
  if (index_of(stream) >= slots_.size()) return true;
  const Slot& slot = slots_[index_of(stream)];
  if (slot.state != State::kKnown) return slot.state == State::kEmpty;

  rows.add_row();
  ByteReader reader(slot.packed);
  for (Column& column : rows.columns) {
    if (column.is_text()) {
      column.set_last_text(reader.text());
    } else {
      column.words.back() =
          &column == rows.columns.data() ? slot.key_word : reader.fixed<std::int64_t>();
    }
  }
  return true;
}

void LastEvents::offer(StreamNumber stream, std::uint32_t stamp, const Rows& last) {
  Slot& slot = slots_[index_of(stream)];
  if (slot.stamp != stamp) return;
  slot.state = State::kEmpty;
  if (!last.empty()) pack(slot, last, 0);
}

}  // namespace weir::store
