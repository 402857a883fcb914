#include "collect/tag_recorder.h"

#include <cmath>
#include <map>

#include "base/text.h"

namespace weir::collect {
namespace {

// The order of a tag type's properties.
enum TagField : std::uint8_t { kTimestamp, kValue, kQuality, kReason };

// Quality is text rather than an enum because SDS writes enums as numbers and leaves out zero.
TypePtr tag_type(TypeCode value_type) {
  return make_time_series_type(
      "weir.Tag." + type_code_name(value_type),
      {{"Value", value_type}, {"Quality", TypeCode::kString}, {"Reason", TypeCode::kString}});
}

bool is_finite(TypeCode type, const Scalar& value) {
  if (type == TypeCode::kSingle) return std::isfinite(float_of<float>(value.word));
  return type != TypeCode::kDouble || std::isfinite(float_of<double>(value.word));
}

}  // namespace

TagRecorder::TagRecorder(store::Namespace& space, const std::vector<TagSpec>& tags)
    : space_(space) {
  std::map<TypeCode, TypePtr> types;
  for (const auto& [name, value_type] : tags) {
    TypePtr& type = types[value_type];
    if (!type) type = tag_type(value_type);
    tags_.push_back({name, type});
  }
}

Status TagRecorder::record(Time time, std::span<const Reading> readings) {
  constexpr int kAttempts = 4;
  Status status;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    // A tag that could not be stored is tried again, since its stream may have been deleted.
    status = bound_ && unusable_tag_.empty() ? Status() : bind_streams();
    // An event at this very time, left by a clock that was set back, is not overwritten.
    if (status.ok()) status = write(time + Ticks(attempt), readings);
    if (status.code() == Code::kStale) bound_ = false;
    if (status.code() != Code::kStale && status.code() != Code::kConflict) break;
  }
  return status;
}

Status TagRecorder::bind_streams() {
  const Principal& hub = Principal::hub();
  store::WriteRequest creation;
  {
    const store::CatalogView catalog = WEIR_TRY(space_.catalog(hub));
    for (const Tag& tag : tags_) {
      if (!catalog->find_stream(tag.name)) creation.new_streams.push_back({tag.name, tag.type});
    }
  }
  if (!creation.new_streams.empty()) WEIR_TRY(space_.write(hub, std::move(creation)));

  unusable_tag_.clear();
  store::HistoryReader history = WEIR_TRY(space_.history(hub));
  for (Tag& tag : tags_) {
    const store::StreamHandle stream = WEIR_TRY(space_.catalog(hub))->find_stream(tag.name);
    if (!stream) return {Code::kStale, "a tag's stream was deleted"};
    if (stream == tag.stream) continue;
    tag.stream = nullptr;
    if (same_definition(*stream->type->definition, *tag.type)) {
      tag.stream = stream;
      WEIR_TRY(recall_last_event(tag, history));
    } else {
      unusable_tag_ = fmt::format(
          "tag {} needs type {}, but its stream has type {}; rename the tag or delete the stream",
          quote(tag.name), quote(tag.type->id), quote(stream->definition.type_id));
    }
  }
  bound_ = true;
  return {};
}

// So that a device that is down after a restart still turns its tags Bad, and only once.
Status TagRecorder::recall_last_event(Tag& tag, store::HistoryReader& history) {
  tag.last_value.reset();
  tag.recorded_fault.clear();
  const store::Slice last = WEIR_TRY(history.last(*tag.stream));
  if (last.empty()) return {};
  const std::vector<Field>& fields = tag.stream->layout().fields();
  const ScalarView value = fields[kValue].get(*last.rows, last.begin);
  tag.last_value = {value.word, 0, std::string(value.text)};
  tag.recorded_fault = fields[kReason].get(*last.rows, last.begin).text;
  return {};
}

Status TagRecorder::write(Time time, std::span<const Reading> readings) {
  store::WriteRequest request;
  for (std::size_t i = 0; i < tags_.size(); ++i) {
    const Tag& tag = tags_[i];
    const Reading& reading = readings[i];
    const bool has_value = reading.fault.empty();
    if (!tag.stream || (!has_value && (!tag.last_value || tag.recorded_fault == reading.fault)))
      continue;

    const Layout& layout = tag.stream->layout();
    const std::vector<Field>& fields = layout.fields();
    std::string_view reason = reading.fault;
    if (has_value && !is_finite(fields[kValue].scalar, reading.value))
      reason = "not a finite number";

    const std::uint32_t block = request.batch.block_for(layout.shape());
    Rows& rows = request.batch.blocks[block];
    rows.add_row();
    rows.set_last_key({ticks_of(time)});
    fields[kValue].set_last(rows, has_value ? reading.value : *tag.last_value);
    fields[kQuality].set_last(rows, {.text = reason.empty() ? "Good" : "Bad"});
    if (!reason.empty()) fields[kReason].set_last(rows, {.text = reason});
    request.batch.add(tag.stream->number, Operation::kInsert, block, 1);
  }
  if (request.batch.changes.empty()) return {};
  WEIR_TRY(space_.write(Principal::hub(), std::move(request)));

  for (std::size_t i = 0; i < tags_.size(); ++i) {
    if (readings[i].fault.empty()) tags_[i].last_value = readings[i].value;
    tags_[i].recorded_fault = readings[i].fault;
  }
  return {};
}

}  // namespace weir::collect
