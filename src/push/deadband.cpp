#include "push/deadband.h"

#include <cmath>

#include "base/hash.h"
#include "base/limits.h"
#include "base/numbers.h"
#include "store/column_codec.h"

namespace weir::push {
namespace {

// Saved changes are replaced by a fresh copy of everything once they are a few times its size.
constexpr std::uint64_t kSavedBytesPerStream = 160;
constexpr std::uint64_t kLeastSavedBytes = 256 * limits::kKiB;

// The type code if the value can be measured against `min_change`.
std::optional<TypeCode> measure_of(const Roles& roles) {
  if (roles.value == nullptr || roles.value->form != Field::Form::kScalar ||
      is_enum(roles.value->type->code)) {
    return std::nullopt;
  }
  const TypeCode code = roles.value->scalar;
  return code >= TypeCode::kSByte && code <= TypeCode::kDecimal ? std::optional(code)
                                                                : std::nullopt;
}

std::uint64_t hash_of(const Field* field, const RecordView& record, std::uint64_t seed = 0) {
  if (field == nullptr || field->is_null(record.rows, record.row)) return seed + 1;
  return hash_bytes(text_of(*field, record), seed);
}

template <typename Float>
bool is_step_of(double least, Float before, Float now) {
  if (!std::isfinite(before) || !std::isfinite(now)) return !std::isnan(before) || !std::isnan(now);
  // Allows for rounding, by which 0.3 - 0.2 is less than 0.1.
  const double rounding =
      std::numeric_limits<Float>::epsilon() * std::max(std::abs(before), std::abs(now));
  return before != now && std::abs(static_cast<double>(now) - before) + rounding >= least;
}

}  // namespace

Deadband::Reading Deadband::read(const Roles& roles, const RecordView& record) {
  Reading reading{0, hash_of(roles.quality, record), hash_of(roles.status, record)};
  const std::optional<TypeCode> measure = measure_of(roles);
  if (measure) {
    const ScalarView value = roles.value->get(record.rows, record.row);
    reading.value = measure == TypeCode::kDecimal
                        ? word_of(parse_float<double>(value.text).value_or(0))
                        : value.word;
    // So that a null never passes for zero.
    reading.quality += roles.value->is_null(record.rows, record.row) ? 1 : 0;
    return reading;
  }
  std::uint64_t hash = hash_of(roles.value, record);
  if (roles.value == nullptr) {
    for (const Field* field : roles.others) hash = hash_of(field, record, hash);
  }
  reading.value = static_cast<std::int64_t>(hash);
  return reading;
}

bool Deadband::differs(const Roles& roles, const Reading& before, const Reading& now) const {
  if (before.quality != now.quality || (plan_.on_status_change && before.status != now.status))
    return true;
  if (before.value == now.value) return false;
  const std::optional<TypeCode> measure = measure_of(roles);
  if (!measure) return true;
  if (measure == TypeCode::kSingle) {
    return is_step_of(plan_.min_change, float_of<float>(before.value), float_of<float>(now.value));
  }
  if (!is_integer(*measure)) {
    return is_step_of(plan_.min_change, float_of<double>(before.value),
                      float_of<double>(now.value));
  }
  // In integers, since a double cannot tell the largest ones apart.
  const auto from = static_cast<std::uint64_t>(before.value);
  const auto to = static_cast<std::uint64_t>(now.value);
  const bool rises = measure == TypeCode::kUInt64 ? to > from : now.value > before.value;
  return static_cast<double>(rises ? to - from : from - to) >= plan_.min_change;
}

void Deadband::note_sample(const RecordView& record) {
  // Only the first, since history can be ahead of what has been read from the log.
  if (!streams_.contains(index_of(record.stream->number))) passes(record);
}

bool Deadband::passes(const RecordView& record) {
  const std::uint32_t number = index_of(record.stream->number);
  const auto [found, is_first] = streams_.try_emplace(number);
  Memory& memory = found->second;
  if (std::exchange(memory.is_saved, false)) unsaved_.push_back(number);
  const KeyView key = record.key();
  if (is_first) memory.newest = memory.passed_at = Key(key);

  if (is_removal(record.operation)) {
    if (key <= memory.passed_at && record.last_key() >= memory.passed_at) memory.passed.reset();
    // An event that was stamped in the future must not make corrections of all that follow.
    const Key now({ticks_of(record.stamp.time)});
    if (record.stream->layout().key().is_time() && key <= memory.newest &&
        record.last_key() >= memory.newest && KeyView(now) < memory.newest) {
      memory.newest = memory.passed_at = now;
    }
    return true;
  }
  const bool is_correction =
      (!is_first && key <= memory.newest) || record.operation == Operation::kReplace;
  if (key > memory.newest) memory.newest = Key(key);
  // Samples stand for new events, but nothing stands for a correction.
  if (plan_.sample_interval) return is_correction;

  const Roles& roles = roles_.of(*record.stream);
  const Reading now = read(roles, record);
  if (memory.passed && !is_correction && !differs(roles, *memory.passed, now)) return false;
  if (key >= memory.passed_at) {
    memory.passed_at = Key(key);
    memory.passed = now;
  }
  return true;
}

Status Deadband::load(Ledger& ledger) {
  streams_.clear();
  unsaved_.clear();
  return ledger.scan(Lane::kDeadband, [&](const Entry& entry) {
    for (ByteReader reader(entry.content); !reader.rest().empty();) {
      Memory& memory = streams_[reader.up_to(UINT32_MAX)];
      memory = {Key(store::read_key(reader)), Key(store::read_key(reader))};
      if (reader.varint() != 0) memory.passed = reader.fixed<Reading>();
    }
    return true;
  });
}

Status Deadband::save(Ledger::Draft& draft) {
  if (unsaved_.empty()) return {};
  Extent& saved = draft.progress[Lane::kDeadband];
  if (saved.bytes() > kLeastSavedBytes + kSavedBytesPerStream * streams_.size()) {
    saved.head = saved.tail;
    unsaved_.clear();
    for (const auto& [number, memory] : streams_) unsaved_.push_back(number);
  }
  Buffer out;
  for (const std::uint32_t number : std::exchange(unsaved_, {})) {
    Memory& memory = streams_[number];
    memory.is_saved = true;
    put_varint(out, number);
    store::put_key(out, memory.newest);
    store::put_key(out, memory.passed_at);
    put_varint(out, memory.passed ? 1 : 0);
    if (memory.passed) put_fixed(out, *memory.passed);
  }
  return draft.put(Lane::kDeadband, Entry{.content = out.str()});
}

}  // namespace weir::push
