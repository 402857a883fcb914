#include "table/merger.h"

#include "base/text.h"

namespace weir::table {
namespace {

bool has_absent_cell(const Records& records, std::size_t columns) {
  for (std::size_t record = 0; record < records.size(); ++record) {
    for (std::size_t column = 0; column < columns; ++column) {
      if (records.at(record, column).state == Records::Cell::State::kAbsent) return true;
    }
  }
  return false;
}

Time barred(Time time, Ticks period) {
  if (period == Ticks::zero()) return time;
  const Ticks past = ((time - kUnixEpoch) % period + period) % period;
  return std::max(time - past, kMinTime);
}

}  // namespace

struct Merger::Pass {
  const RowSet& current;
  Time now;
  Rows rows;
  Outcome outcome;
  // Kept only if a record needs the row before it, or the new rows must be counted.
  std::optional<KeyMap<std::uint32_t>> last_rows;
  // By id, for an automatic Time Id that is not barred.
  KeyMap<Time> last_arrivals;
  Time late_before;
  // Of the new rows: the newest time, and the newest that is not too far ahead.
  std::optional<Time> newest;
  std::optional<Time> newest_likely;
};

Merger::Merger(const TablePlan& plan, const RowType& row_type, store::Namespace* space)
    : plan_(plan), row_type_(row_type) {
  if (plan.stream_prefix && space != nullptr) streams_.emplace(plan, row_type, *space);
}

Status Merger::encode_key(const Records& records, std::size_t record, Time time, Key& key) {
  std::size_t part = 0;
  if (plan_.time_id) parts_[part++].word = ticks_of(time);
  for (const std::size_t column : plan_.ids) {
    const ScalarView value = *records.value(record, column);
    parts_[part].word = value.word;
    parts_[part++].text = value.text;
  }
  return row_type_.layout.key().encode(parts_, key);
}

// A doubled time is its first occurrence, unless its id has been there already.
Result<Time> Merger::own_time(const Records& records, std::size_t record, const RowSet& current) {
  const Records::Cell& cell = records.at(record, *plan_.own_time);
  Time time = time_at(cell.word);
  if (cell.state != Records::Cell::State::kDoubledTime) return time;
  WEIR_TRY(encode_key(records, record, kMinTime, id_));
  WEIR_TRY(encode_key(records, record, time, key_));
  bool has_passed = plan_.time_id && plan_.barring == Ticks::zero() && current.find(key_);
  for (const KeyMap<Time>* latest : {&doubled_, &doubled_in_request_}) {
    const auto seen = latest->find(id_);
    has_passed |= seen != latest->end() && seen->second >= time;
  }
  if (has_passed) time += std::chrono::seconds(cell.size);
  return doubled_in_request_[id_] = time;
}

// Records of one id in one message arrive together, and must not overwrite each other.
Result<Time> Merger::free_arrival(const Records& records, std::size_t record, Time arrival,
                                  Pass& pass) {
  WEIR_TRY(encode_key(records, record, kMinTime, id_));
  Time& last = pass.last_arrivals.try_emplace(id_, kMinTime).first->second;
  for (last = std::max(arrival, last + Ticks(1));; last += Ticks(1)) {
    WEIR_TRY(encode_key(records, record, last, key_));
    if (!pass.current.find(key_)) return last;
  }
}

// A column that the record lacks keeps its value.
void Merger::fill_row(const Records& records, std::size_t record, Time time, Pass& pass) {
  Rows& rows = pass.rows;
  std::optional<RowRef> before;
  if (pass.last_rows) {
    const auto row = static_cast<std::uint32_t>(rows.size());
    const auto [last, is_first] = pass.last_rows->try_emplace(key_, row);
    before = is_first ? pass.current.find(key_) : RowRef{&rows, std::exchange(last->second, row)};
  }
  // Straight onto the columns, which is much quicker than setting the values of a new row.
  const auto append = [](Column& column, std::int64_t word, std::string_view text) {
    if (column.is_text()) word = std::ssize(column.bytes.append(text));
    column.words.push_back(word);
  };
  append(rows.columns[0], key_.word, key_.text);
  for (std::size_t column = 0; column < plan_.columns.size(); ++column) {
    const Field& field = row_type_.layout.fields()[column];
    const Records::Cell& cell = records.at(record, column);
    const auto state = cell.state;
    pass.outcome.adjusted_times += state > Records::Cell::State::kSet ? 1 : 0;
    if (field.is_key()) continue;
    Column& values = rows.columns[field.column];
    bool is_present = cell.has_value();
    if (is_present) {
      append(values, column == plan_.own_time ? ticks_of(time) : cell.word,
             values.is_text() ? records.text_of(cell) : "");
    } else if (state == Records::Cell::State::kAbsent && before) {
      is_present = !field.is_null(*before->rows, before->row);
      const ScalarView kept = field.get(*before->rows, before->row);
      append(values, kept.word, kept.text);
    } else {
      append(values, 0, "");
    }
    rows.columns[field.presence_column].words.push_back(is_present ? 1 : 0);
  }
}

Status Merger::add_record(const Records& records, std::size_t record, Pass& pass) {
  Time time = plan_.own_time ? WEIR_TRY(own_time(records, record, pass.current)) : kMinTime;
  Time key_time = barred(
      plan_.time_id && !plan_.own_time ? time_at(records.at(record, *plan_.time_id).word) : time,
      plan_.barring);
  if (plan_.time_id && plan_.time_id == plan_.arrival && plan_.barring == Ticks::zero()) {
    key_time = WEIR_TRY(free_arrival(records, record, key_time, pass));
  }
  WEIR_TRY(encode_key(records, record, key_time, key_));
  fill_row(records, record, time, pass);

  if (streams_) {
    // Times of arrival never repeat, so no event overwrites another.
    if (!plan_.own_time)
      time = last_stream_time_ = std::max(pass.now, last_stream_time_ + Ticks(1));
    if (plan_.time_id) WEIR_TRY(encode_key(records, record, kMinTime, id_));
    WEIR_TRY(streams_->add(plan_.time_id ? id_ : key_, pass.rows, time, pass.outcome.request));
  }
  if (key_time < pass.late_before) {
    ++pass.outcome.late;
    pass.rows.truncate(pass.rows.size() - 1);
    if (pass.last_rows) pass.last_rows->erase(key_);
  } else if (plan_.window != Ticks::zero()) {
    pass.newest = std::max(pass.newest, std::optional(key_time));
    if (key_time <= pass.now + plan_.max_ahead)
      pass.newest_likely = std::max(pass.newest_likely, std::optional(key_time));
  }
  return {};
}

// Times that are too far ahead count only while there are no others.
Time Merger::window_start(const Pass& pass) const {
  if (plan_.window == Ticks::zero()) return kMinTime;
  const auto& keys = pass.current.ordered_keys();
  const auto newest_before = [&](auto end) {
    return end == keys.begin() ? std::nullopt : std::optional(row_type_.time_of(*std::prev(end)));
  };
  const Key too_far = row_type_.key_before(pass.now + plan_.max_ahead + Ticks(1));
  std::optional<Time> end = std::max(pass.newest_likely, newest_before(keys.lower_bound(too_far)));
  if (!end) end = std::max(pass.newest, newest_before(keys.end()));
  return std::max(end.value_or(kMinTime) - plan_.window, kMinTime);
}

// Adds the removal of what leaves the window, and checks that the rest fits.
Status Merger::drop_and_count(Pass& pass, StreamNumber stream, store::WriteRequest& request) const {
  std::size_t total = pass.current.size();
  Key start{{INT64_MIN}};
  std::optional<KeyRange> dropped;
  const auto drop = [&](KeyView key) {
    if (!dropped) dropped = {Key(key), Key(key)};
    if (key < KeyView(dropped->first)) dropped->first = Key(key);
    if (key > KeyView(dropped->last)) dropped->last = Key(key);
  };
  if (plan_.window != Ticks::zero()) {
    start = row_type_.key_before(window_start(pass));
    const auto& keys = pass.current.ordered_keys();
    if (const auto kept = keys.lower_bound(start); kept != keys.begin()) {
      total -= std::distance(keys.begin(), kept);
      drop(*keys.begin());
      drop(*std::prev(kept));
    }
    for (std::size_t row = 0; row < pass.rows.size(); ++row) {
      if (pass.rows.key(row) < KeyView(start)) drop(pass.rows.key(row));
    }
  }
  if (pass.last_rows && !plan_.evicts) {
    const auto added = std::ranges::count_if(*pass.last_rows, [&](const auto& entry) {
      return KeyView(entry.first) >= KeyView(start) && !pass.current.find(entry.first);
    });
    if (added > 0 && total + added > plan_.max_rows) {
      return error(Code::kConflict,
                   "table {} is full at {} rows; raise max_rows, or set when_full to evict",
                   quote(plan_.name), plan_.max_rows);
    }
  }
  // A block of its own, since the streams' changes cover theirs.
  const std::size_t count = pass.rows.size();
  request.batch.blocks.push_back(std::move(pass.rows));
  request.batch.add(stream, Operation::kUpdate, request.batch.blocks.size() - 1, count);
  if (dropped) request.batch.add_window_removal(stream, row_type_.layout.key_shape(), *dropped);
  return {};
}

Result<Merger::Outcome> Merger::merge(std::span<const Records* const> batches,
                                      const RowSet& current, StreamNumber stream, Time now) {
  Pass pass{current, now, Rows(row_type_.layout.shape())};
  pass.late_before = window_start(pass);
  // A row that is not too far ahead may move the window back, and is then not late.
  if (pass.late_before > now + plan_.max_ahead - plan_.window) pass.late_before = kMinTime;
  std::size_t count = 0;
  for (const Records* records : batches) {
    count += records->size();
    if (has_absent_cell(*records, plan_.columns.size())) pass.last_rows.emplace();
  }
  if (current.size() + count > plan_.max_rows && !plan_.evicts) pass.last_rows.emplace();
  for (Column& column : pass.rows.columns) column.words.reserve(count);

  for (const Records* records : batches) {
    for (std::size_t record = 0; record < records->size(); ++record)
      WEIR_TRY(add_record(*records, record, pass));
  }
  WEIR_TRY(drop_and_count(pass, stream, pass.outcome.request));
  return std::move(pass.outcome);
}

void Merger::end_request(bool was_written) {
  if (streams_) streams_->end_request(was_written);
  if (doubled_.size() > plan_.max_rows) doubled_.clear();
  for (const auto& [id, time] : doubled_in_request_) {
    if (was_written) doubled_[id] = time;
  }
  doubled_in_request_.clear();
}

}  // namespace weir::table
