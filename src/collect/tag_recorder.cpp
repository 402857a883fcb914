#include "collect/tag_recorder.h"

#include <cmath>
#include <numeric>

#include "base/text.h"

namespace weir::collect {
namespace {

using tag::AlarmStatus;
using tag::Quality;

// A time further ahead of the hub's clock than this is taken for a mistake. As a key, it would
// hide every reading until then.
constexpr Ticks kMostClockLead = std::chrono::minutes(1);

template <typename Enum, std::size_t kCount>
Enum enum_named(const std::array<std::string_view, kCount>& names, std::string_view name,
                Enum otherwise) {
  const auto* found = std::ranges::find(names, name);
  return found == names.end() ? otherwise : static_cast<Enum>(found - names.begin());
}

std::string_view text_of(const std::unique_ptr<std::string>& text) {
  return text ? std::string_view(*text) : std::string_view();
}

void keep_text(std::unique_ptr<std::string>& kept, std::string_view text) {
  if (text != text_of(kept)) kept = text.empty() ? nullptr : std::make_unique<std::string>(text);
}

TypeCode value_type_of(const Layout& layout) { return layout.fields()[tag::kValue].type->code; }

}  // namespace

struct TagRecorder::Event {
  Time time;
  std::optional<Time> source_time;
  TagValue value;
  std::optional<std::int64_t> raw_word;
  Quality quality = Quality::kGood;
  std::string_view reason;
  AlarmStatus status = AlarmStatus::kNormal;
};

TagValue TagRecorder::Last::value() const { return {value_type_of(*layout), word, text_of(text)}; }

TagRecorder::Event TagRecorder::Last::repeated() const {
  return {.value = value(),
          .raw_word = has_raw ? std::optional(raw_word) : std::nullopt,
          .status = status};
}

TagRecorder::TagRecorder(store::Namespace& space, std::string source, std::vector<TagSpec> tags)
    : space_(space),
      streams_(space, std::move(source)),
      specs_(std::move(tags)),
      lasts_(specs_.size()),
      unheard_(specs_.size()) {
  specs_.shrink_to_fit();
  unbind_all();
}

void TagRecorder::unbind_all() {
  unbound_.resize(specs_.size());
  std::iota(unbound_.begin(), unbound_.end(), 0);
}

// A steady tag writes nothing, so no failure would show that its stream has gone.
Status TagRecorder::unbind_if_deleted() {
  const store::CatalogView view = WEIR_TRY(space_.catalog(Principal::hub()));
  const store::Catalog& catalog = view.unchecked();
  if (std::exchange(catalog_version_, catalog.version()) == catalog.version()) return {};
  for (std::uint32_t tag = 0; tag < lasts_.size(); ++tag) {
    if (lasts_[tag].layout == nullptr) continue;
    const store::StreamHandle& stream = catalog.stream(lasts_[tag].stream);
    if (!stream || stream->is_deleted()) recall(tag);
  }
  return {};
}

Status TagRecorder::prepare() { return bind({}); }

Status TagRecorder::record(Time now, std::span<const Reading> readings) {
  constexpr int kAttempts = 4;
  WEIR_TRY(unbind_if_deleted());
  Status status;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    WEIR_TRY(bind(readings));
    status = write(now, readings, attempt);
    if (status.ok()) break;
    // A stream was deleted or written to, or what is remembered here never reached the disk.
    unbind_all();
    if (status.code() != Code::kStale && status.code() != Code::kConflict) break;
  }
  return status;
}

std::string_view TagRecorder::fault_of(std::uint32_t tag) const {
  const auto found = faults_.find(tag);
  return found == faults_.end() ? std::string_view() : found->second;
}

Status TagRecorder::bind(std::span<const Reading> readings) {
  for (const std::uint32_t tag : unbound_) lasts_[tag].layout = nullptr;
  std::map<std::uint32_t, TypeCode> found_types;
  for (const Reading& reading : readings) {
    if (lasts_[reading.tag].layout != nullptr || reading.type == TypeCode::kEmpty) continue;
    if (!specs_[reading.tag].details().rules.misfit(reading.type).empty()) continue;
    found_types.emplace(reading.tag, reading.type);
    unbound_.push_back(reading.tag);
  }
  if (unbound_.empty()) return {};
  std::ranges::sort(unbound_);
  unbound_.erase(std::unique(unbound_.begin(), unbound_.end()), unbound_.end());

  std::vector<TagStreams::Wanted> wanted;
  wanted.reserve(unbound_.size());
  for (const std::uint32_t tag : unbound_) {
    const TagSpec& spec = specs_[tag];
    wanted.push_back({spec, spec.type == TypeCode::kEmpty ? found_types[tag] : spec.type});
  }
  const std::vector<store::StreamHandle> streams = WEIR_TRY(streams_.ensure(wanted));
  store::HistoryReader history = WEIR_TRY(space_.history(Principal::hub()));
  for (std::size_t i = 0; i < streams.size(); ++i) {
    Last& last = lasts_[unbound_[i]];
    last = {.is_heard = last.is_heard};
    if (!streams[i]) continue;
    last.stream = streams[i]->number;
    last.layout = streams_.layout_of(*streams[i]);
    last.is_foreign = last.layout == nullptr;
    if (!last.is_foreign) recall_event(last, WEIR_TRY(history.last(*streams[i])));
  }
  unbound_ = std::vector<std::uint32_t>();
  return {};
}

void TagRecorder::recall_event(Last& last, const store::Slice& event) {
  if (event.empty()) return;
  const std::vector<Field>& fields = last.layout->fields();
  const auto get = [&](tag::Property which) { return fields[which].get(*event.rows, event.begin); };
  const auto has = [&](tag::Property which) {
    return !fields[which].is_null(*event.rows, event.begin);
  };
  last.time = time_at(event.rows->key(event.begin).word);
  last.source_time = has(tag::kSourceTime) ? time_at(get(tag::kSourceTime).word) : last.time;
  last.word = get(tag::kValue).word;
  keep_text(last.text, get(tag::kValue).text);
  last.has_raw = has(tag::kRaw);
  last.raw_word = get(tag::kRaw).word;
  // An event that a user wrote may hold anything.
  last.quality = enum_named(tag::kQualityNames, get(tag::kQuality).text, Quality::kUncertain);
  keep_text(last.reason, get(tag::kReason).text);
  last.status = std::max(AlarmStatus::kNormal, enum_named(tag::kStatusNames, get(tag::kStatus).text,
                                                          AlarmStatus::kNormal));
}

// Fills in the value, quality and status. Returns why there is no value to store, if there is none.
std::string TagRecorder::interpret(const Reading& reading, Event& event) const {
  const Last& last = lasts_[reading.tag];
  const TagRules& rules = specs_[reading.tag].details().rules;
  if (last.is_foreign) {
    return "a stream that is not a tag has this name; rename the tag or delete the stream";
  }
  if (reading.type == TypeCode::kEmpty) return reading.reason;
  if (const std::string_view key = rules.misfit(reading.type); !key.empty()) {
    return fmt::format("its value is a {}, to which {} does not apply",
                       type_code_name(reading.type), key);
  }

  const TagValue raw{reading.type, reading.value.word, reading.value.text};
  const TagValue converted = rules.convert(raw);
  const TypeCode stored_type = value_type_of(*last.layout);
  const std::optional<TagValue> value = converted.as(stored_type);
  if (!value) {
    return fmt::format(
        "its value is a {}, which its stream of {} cannot hold; rename the tag or delete the "
        "stream",
        type_code_name(converted.type), type_code_name(stored_type));
  }
  event.value = *value;
  if (rules.converts()) {
    if (const auto exact = raw.as(stored_type)) event.raw_word = exact->word;
  }
  if (stored_type == TypeCode::kDouble && !std::isfinite(float_of<double>(value->word))) {
    event.quality = Quality::kBad;
    event.reason = "not a finite number";
    event.status = std::max(last.status, AlarmStatus::kNormal);
  } else {
    event.quality = reading.quality;
    event.reason = reading.reason;
    event.status = rules.status_after(last.status, *value);
  }
  return {};
}

bool TagRecorder::is_news(const Reading& reading, const Event& event) const {
  const Last& last = lasts_[reading.tag];
  if (!last.has_value()) return true;
  if (event.quality != last.quality || event.status != last.status ||
      event.reason != text_of(last.reason)) {
    return true;
  }
  const TagValue stored = last.value();
  const bool is_resent = reading.source_time == last.source_time &&
                         event.value.word == stored.word && event.value.text == stored.text;
  return !is_resent && specs_[reading.tag].details().rules.passes_deadband(stored, event.value);
}

void TagRecorder::note_fault(std::uint32_t tag, std::string_view fault) {
  if (!lasts_[tag].is_heard) --unheard_;
  lasts_[tag].is_heard = true;
  if (fault.empty()) {
    faults_.erase(tag);
  } else {
    faults_[tag] = fault;
  }
}

void TagRecorder::append(Last& last, const Event& event, Rows& rows) {
  const std::vector<Field>& fields = last.layout->fields();
  rows.add_row();
  rows.set_last_key({ticks_of(event.time)});
  fields[tag::kValue].set_last(rows, {event.value.word, 0, event.value.text});
  fields[tag::kQuality].set_last(rows, {.text = name_of(event.quality)});
  if (!event.reason.empty()) fields[tag::kReason].set_last(rows, {.text = event.reason});
  fields[tag::kStatus].set_last(rows, {.text = name_of(event.status)});
  if (event.raw_word) fields[tag::kRaw].set_last(rows, {*event.raw_word});
  if (event.source_time && event.source_time != event.time) {
    fields[tag::kSourceTime].set_last(rows, {ticks_of(*event.source_time)});
  }

  last.time = event.time;
  last.source_time = event.source_time.value_or(event.time);
  last.word = event.value.word;
  keep_text(last.text, event.value.text);
  last.has_raw = event.raw_word.has_value();
  last.raw_word = event.raw_word.value_or(0);
  last.quality = event.quality;
  keep_text(last.reason, event.reason);
  last.status = event.status;
}

Status TagRecorder::write(Time now, std::span<const Reading> readings, int attempt) {
  store::WriteRequest request;
  Batch& batch = request.batch;
  batch.changes.reserve(readings.size());
  const Layout* layout = nullptr;
  std::uint32_t block = 0;
  for (const Reading& reading : readings) {
    Last& last = lasts_[reading.tag];
    Event event{.source_time = reading.source_time};
    if (reading.is_initial && reading.type == TypeCode::kEmpty && !last.has_value()) continue;
    const bool keeps_value = reading.is_initial && last.has_value();
    const std::string fault = keeps_value ? "" : interpret(reading, event);
    note_fault(reading.tag, fault);
    if (keeps_value) {
      event = last.repeated();
      event.status = specs_[reading.tag].details().rules.status_after(last.status, event.value);
      if (event.status == last.status || last.quality != Quality::kGood) continue;
    } else if (!fault.empty()) {
      // The stream that cannot hold the value may be deleted to make room.
      if (reading.type != TypeCode::kEmpty && last.layout != nullptr) recall(reading.tag);
      const bool is_recorded = last.quality == Quality::kBad && text_of(last.reason) == fault;
      if (!last.has_value() || is_recorded) continue;
      event = last.repeated();
      event.source_time = reading.source_time;
      event.quality = Quality::kBad;
      event.reason = fault;
    } else if (!is_news(reading, event)) {
      continue;
    }

    // Whole milliseconds are all that an arrival can claim, and they compress far better.
    const Time arrival =
        std::chrono::floor<std::chrono::milliseconds>(reading.arrival.value_or(now));
    const Time horizon = arrival + kMostClockLead;
    const Time after = last.time <= horizon ? last.time : kMinTime;
    const Time given = reading.keyed_by_arrival ? kMinTime : reading.source_time.value_or(kMinTime);
    // A second attempt may follow a clash with an event that is not the last.
    const bool is_usable = given > after && given <= horizon && (attempt == 0 || after != kMinTime);
    event.time = is_usable ? given : std::max(arrival + Ticks(attempt), after + Ticks(1));

    if (layout != last.layout) block = batch.block_for((layout = last.layout)->shape());
    append(last, event, batch.blocks[block]);
    batch.add(last.stream, Operation::kInsert, block, 1);
  }
  return batch.changes.empty() ? Status() : space_.write(Principal::hub(), std::move(request));
}

}  // namespace weir::collect
