#include <cmath>

#include "base/text.h"
#include "model/json_writer.h"
#include "push/payload/formats.h"
#include "push/per_stream.h"
#include "push/roles.h"

namespace weir::push {
namespace {

constexpr std::int64_t kNanosecondsPerTick = 100;
constexpr Punctuation kLines{"", "\n", "\n"};

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char byte : text) {
    if (special.find(byte) != special.npos) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

// Undoes what `/write` does to make an id, apart from control characters, which a line cannot hold.
std::string without_id_escapes(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 3> kEscapes{
      {{"%25", '%'}, {"%2F", '/'}, {"%2E", '.'}}};
  std::string plain;
  while (!text.empty()) {
    const auto* escape =
        std::ranges::find_if(kEscapes, [&](auto& each) { return text.starts_with(each.first); });
    plain += escape == kEscapes.end() ? text.front() : escape->second;
    text.remove_prefix(escape == kEscapes.end() ? 1 : escape->first.size());
  }
  return plain;
}

// Whether the text is a measurement followed by any number of ,key=value.
bool is_series_key(std::string_view text) {
  enum { kMeasurement, kKey, kValue } part = kMeasurement;
  std::size_t length = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (byte == ' ' || (byte == '\\' && ++i == text.size())) return false;
    if (byte == ',' || (byte == '=' && part != kMeasurement)) {
      if (length == 0 || (byte == '=') != (part == kKey)) return false;
      part = byte == ',' ? kKey : kValue;
      length = 0;
    } else {
      ++length;
    }
  }
  return length > 0 && part != kKey;
}

struct LineNames {
  std::string series;  // With the space after it.
  std::string value_field;
};

LineNames line_names(const store::StoredStream& stream, bool has_value) {
  std::string_view series = stream.id();
  std::string_view field = "value";
  if (const std::size_t dot = series.rfind('.'); has_value && dot > 0 && dot < series.size() - 1) {
    field = series.substr(dot + 1);
    series = series.substr(0, dot);
  }
  std::string key = without_id_escapes(series);
  if (!is_series_key(key)) key = with_backslashes(key, ", \\");
  // Otherwise the line would be a comment.
  if (key.starts_with('#')) key.insert(0, "\\");
  return {key + ' ', with_backslashes(without_id_escapes(field), ",= \\")};
}

// A line has no null, NaN or infinity.
bool fits_a_line(const Field& field, const RecordView& record) {
  if (field.is_key() || field.is_null(record.rows, record.row)) return false;
  if (field.form != Field::Form::kScalar) return true;
  const std::int64_t word = field.get(record.rows, record.row).word;
  if (field.scalar == TypeCode::kSingle) return std::isfinite(float_of<float>(word));
  return field.scalar != TypeCode::kDouble || std::isfinite(float_of<double>(word));
}

bool line_carries(const RecordView& record) {
  const Layout& layout = record.stream->layout();
  return !is_removal(record.operation) && layout.key().is_time() &&
         std::abs((record.time() - kUnixEpoch).count()) < INT64_MAX / kNanosecondsPerTick &&
         std::ranges::any_of(
             layout.fields(), [&](const Field& field) { return fits_a_line(field, record); });
}

void write_line_value(const Field& field, const RecordView& record, Buffer& out) {
  const TypeCode code = field.form == Field::Form::kScalar ? field.scalar : TypeCode::kString;
  if (code == TypeCode::kBoolean || (code >= TypeCode::kSByte && code <= TypeCode::kDecimal)) {
    write_scalar_json(out, code, field.get(record.rows, record.row));
    if (is_integer(code)) out.append(code == TypeCode::kUInt64 ? 'u' : 'i');
    return;
  }
  out.append('"');
  out.append(with_backslashes(text_of(field, record), "\"\\"));
  out.append('"');
}

class LinePayload final : public Payload {
 public:
  std::size_t write(const Offer& offer, Buffer& out) override {
    return write_list(offer, kLines, out, [&](const RecordView& record) {
      const Field* value = roles_.of(*record.stream).value;
      const LineNames& names = names_.get(record.stream, [&](const store::StoredStream& stream) {
        return line_names(stream, value != nullptr);
      });
      out.append(names.series);
      for (const Field& field : record.stream->layout().fields()) {
        if (!fits_a_line(field, record)) continue;
        if (value != nullptr) out.append(names.value_field);
        if (value != nullptr && &field != value) out.append('_');
        if (&field != value) out.append(with_backslashes(field.id, ",= \\"));
        out.append('=');
        write_line_value(field, record, out);
        out.append(',');
      }
      out.data()[out.size() - 1] = ' ';
      write_json_number(out, (record.time() - kUnixEpoch).count() * kNanosecondsPerTick);
    });
  }

 private:
  RoleCache roles_;
  PerStream<LineNames> names_;
};

}  // namespace

Format line_format() {
  return {"line", "text/plain; charset=utf-8",
          [](const PayloadOptions& /*options*/) -> std::unique_ptr<Payload> {
            return std::make_unique<LinePayload>();
          },
          line_carries};
}

}  // namespace weir::push
