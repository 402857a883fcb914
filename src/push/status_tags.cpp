#include "push/status_tags.h"

#include "base/text.h"
#include "model/tag.h"

namespace weir::push {
namespace {

constexpr std::string_view kAllIsWell = "OK";

bool is_status_tag(const store::StoredStream& stream) {
  return !tag::metadata_of(stream.definition, kStatusOfKey).empty();
}

}  // namespace

StatusTags::StatusTags(const JobPlan& plan, const Workplace& workplace)
    : plan_(plan),
      workplace_(workplace),
      health_("the status of job " + quote(plan.name), {State::kOk}) {}

void StatusTags::note_delivery(const Parcel& parcel, std::size_t begin, std::size_t end) {
  message_ = kAllIsWell;
  while (begin < end && is_status_tag(*parcel[begin].stream)) ++begin;
  if (begin < end) unwritten_success_ = workplace_.clock.now();
}

void StatusTags::note_recovery() {
  if (!message_.empty()) message_ = kAllIsWell;
}

void StatusTags::write(bool now) {
  if (!plan_.status_tags || (message_ == written_message_ && !unwritten_success_)) return;
  const Time time = workplace_.clock.now();
  if (!now && abs(time - written_at_) < std::chrono::seconds(1)) return;
  written_at_ = time;
  const Status written = write_changes(time);
  health_.set({written.ok() ? State::kOk : State::kDown, std::string(written.message())});
}

Status StatusTags::write_changes(Time time) {
  const StatusTagIds& ids = *plan_.status_tags;
  store::WriteRequest request;
  if (message_ != written_message_) {
    WEIR_TRY(
        add(request, ids.ok, TypeCode::kBoolean, {.word = message_ == kAllIsWell ? 1 : 0}, time));
    WEIR_TRY(add(request, ids.message, TypeCode::kString, {.text = as_utf8(message_)}, time));
  }
  if (unwritten_success_) {
    WEIR_TRY(add(request, ids.last_success, TypeCode::kString,
                 {.text = format_time(*unwritten_success_)}, time));
  }
  WEIR_TRY(workplace_.space.write(Principal::hub(), std::move(request)));
  written_message_ = message_;
  unwritten_success_.reset();
  return {};
}

Status StatusTags::add(store::WriteRequest& request, const std::string& id, TypeCode code,
                       ScalarView value, Time time) {
  store::Namespace& space = workplace_.space;
  store::StreamHandle stream = WEIR_TRY(space.catalog(Principal::hub()))->find_stream(id);
  const TypePtr type = tag::make_type(code);
  if (!stream) {
    WEIR_TRY(space.create_type(Principal::hub(), type));
    const Stream wanted{
        .id = id, .type_id = type->id, .metadata = {{std::string(kStatusOfKey), plan_.name}}};
    stream = WEIR_TRY(space.create_stream(Principal::hub(), wanted,
                                          store::Namespace::IfExists::kMustMatch))
                 .object;
  }
  if (!is_status_tag(*stream) || !same_definition(*stream->type->definition, *type)) {
    return error(Code::kConflict,
                 "stream {} exists for something else; give the status tag another name",
                 quote(id));
  }
  const std::vector<Field>& fields = stream->layout().fields();
  const std::uint32_t block = request.batch.block_for(stream->layout().shape());
  Rows& rows = request.batch.blocks[block];
  rows.add_row();
  rows.set_last_key({ticks_of(time)});
  fields[tag::kValue].set_last(rows, value);
  fields[tag::kQuality].set_last(rows, {.text = tag::name_of(tag::Quality::kGood)});
  fields[tag::kStatus].set_last(rows, {.text = tag::name_of(tag::AlarmStatus::kNormal)});
  request.batch.add(stream->number, Operation::kUpdate, block, 1);
  return {};
}

}  // namespace weir::push
