#include "store/key_check.h"

#include <algorithm>

#include "base/text.h"

namespace weir::store {
namespace {

struct Probe {
  KeyView key;
  bool present = false;
};
using Probes = std::vector<Probe>;  // Sorted by key.

Status find_in_history(const StoredStream& stream, Probes& probes, HistoryReader& history) {
  // Most inserts are after the last event, and need no read.
  const Slice last = WEIR_TRY(history.last(stream));
  if (last.empty() || last.rows->key(0) < probes.front().key) return {};

  history.open(stream, {Key(probes.front().key), Key(probes.back().key)});
  Slice slice;
  for (Probe& probe : probes) {
    if (slice.empty() || slice.rows->key(slice.end - 1) < probe.key) {
      history.skip_to(probe.key);
      slice = WEIR_TRY(history.next());
      if (slice.empty()) break;
    }
    slice.begin = std::max(slice.begin, slice.rows->lower_bound(probe.key));
    probe.present = slice.rows->key(slice.begin) == probe.key;
  }
  return {};
}

void apply(const PendingChange& pending, Probes& probes) {
  const auto& [rows, change] = pending;
  const std::size_t span = change.operation == Operation::kRemoveWindow ? 1 : 0;
  for (std::size_t row = change.first; row + span < change.end(); ++row) {
    auto probe = std::ranges::lower_bound(probes, rows->key(row), {}, &Probe::key);
    for (; probe != probes.end() && probe->key <= rows->key(row + span); ++probe) {
      probe->present = !is_removal(change.operation);
    }
  }
}

Status refuse(Code code, const StoredStream& stream, KeyView key, std::string_view problem) {
  const std::string index = stream.layout().key().format(key);
  return error(code, "stream {} {} at index {}", quote(stream.id()), problem, quote(index))
      .with_parameter("StreamId", stream.id())
      .with_parameter("Index", index);
}

}  // namespace

Status check_keys(const StoredStream& stream, const Rows& rows, const Change& change,
                  std::span<const PendingChange> pending, HistoryReader& history) {
  Probes probes(change.count);
  for (std::size_t i = 0; i < probes.size(); ++i) probes[i].key = rows.key(change.first + i);
  std::ranges::sort(probes, {}, &Probe::key);

  const bool is_insert = change.operation == Operation::kInsert;
  const auto repeat = std::ranges::adjacent_find(probes, {}, &Probe::key);
  if (is_insert && repeat != probes.end()) {
    return refuse(Code::kConflict, stream, repeat->key, "was sent two events");
  }

  WEIR_TRY(find_in_history(stream, probes, history));
  for (const PendingChange& earlier : pending) apply(earlier, probes);
  const auto offender = std::ranges::find(probes, is_insert, &Probe::present);
  if (offender == probes.end()) return {};
  return is_insert ? refuse(Code::kConflict, stream, offender->key, "already has an event")
                   : refuse(Code::kNotFound, stream, offender->key, "has no event");
}

}  // namespace weir::store
