#include <date/tz.h>

#include "base/text.h"
#include "model/json_writer.h"
#include "model/tag.h"
#include "push/payload/formats.h"
#include "push/per_stream.h"
#include "push/roles.h"

namespace weir::push {
namespace {

using std::chrono::seconds;

class ScadaPayload final : public Payload {
 public:
  explicit ScadaPayload(PayloadOptions options) : options_(std::move(options)) {}

  std::size_t write(const Offer& offer, Buffer& out) override {
    return write_list(offer, kJsonArray, out, [&](const RecordView& record) {
      const Roles& roles = roles_.of(*record.stream);
      const auto text_or = [&](const Field* field, std::string_view otherwise) {
        const bool is_there = field != nullptr && !field->is_null(record.rows, record.row);
        return is_there ? text_of(*field, record) : std::string(otherwise);
      };
      const std::string value =
          roles.value != nullptr ? text_of(*roles.value, record) : event_json(record);
      const std::string quality = text_or(roles.quality, "");

      JsonWriter json(out);
      json.begin_object().member("MsgSource", source_of(record.stream->definition));
      json.member("TagName", record.stream->id());
      json.member("RawValue", text_or(roles.raw, value)).member("ScaledValue", value);
      json.member("Status", text_or(roles.status, tag::name_of(tag::AlarmStatus::kNormal)));
      json.member_or_null("ComStatus", quality == tag::name_of(tag::Quality::kGood) ? "" : quality);
      json.member("TimeStamp", local_time(record.time()));
      if (options_.user_fields) out.append(user_fields_.get(record.stream, user_fields_json));
      json.end_object();
    });
  }

 private:
  std::string_view source_of(const Stream& stream) const {
    if (!options_.message_source.empty()) return options_.message_source;
    const std::string_view source = tag::metadata_of(stream, tag::kSourceKey);
    return source.empty() ? "Weir" : source;
  }

  const std::string& local_time(Time time) {
    const seconds second = std::chrono::floor<seconds>(time - kUnixEpoch);
    if (std::exchange(written_second_, second) == second) return written_text_;
    const seconds offset = options_.zone != nullptr
                               ? options_.zone->get_info(date::sys_seconds(second)).offset
                               : seconds();
    written_text_ = format_time(std::clamp(kUnixEpoch + second + offset, kMinTime, kMaxTime));
    written_text_.resize(std::string_view("yyyy-MM-dd HH:mm:ss").size());
    std::ranges::replace(written_text_, 'T', ' ');
    return written_text_;
  }

  const PayloadOptions options_;
  RoleCache roles_;
  PerStream<std::string> user_fields_;
  seconds written_second_ = seconds::min();
  std::string written_text_;
};

}  // namespace

Result<const date::time_zone*> find_time_zone(const std::string& name) {
  if (same_word(name, "UTC")) return nullptr;
  try {
    for (const date::time_zone& zone : date::get_tzdb().zones) {
      if (same_word(zone.name(), name)) return &zone;
    }
  } catch (const std::runtime_error&) {
    return invalid("this machine has no time zones; install the package tzdata");
  }
  return invalid(R"({} is not a time zone such as "UTC" or "Europe/Berlin")", quote(name));
}

Format scada_format() {
  return {"scada", "application/json",
          [](const PayloadOptions& options) -> std::unique_ptr<Payload> {
            return std::make_unique<ScadaPayload>(options);
          },
          [](const RecordView& record) { return !is_removal(record.operation); }};
}

}  // namespace weir::push
