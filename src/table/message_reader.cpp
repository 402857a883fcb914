#include "table/message_reader.h"

#include "base/csv.h"
#include "base/limits.h"
#include "base/text.h"
#include "model/decimal.h"

namespace weir::table {
namespace {

constexpr std::size_t kLongestRowId = 1024;

}  // namespace

Result<std::string_view> decode_body(const TablePlan& plan, std::string_view body,
                                     std::string& room) {
  if (body.size() > limits::kBodyBytes)
    return invalid("the message is larger than {} MiB", limits::kBodyBytes / limits::kMiB);
  if (plan.settings.has("encoding"))
    body = room = WEIR_TRY(to_utf8(body, plan.settings.text("encoding")));
  if (body.starts_with("\xEF\xBB\xBF")) body.remove_prefix(3);
  if (trim(body).empty()) return invalid("the message is empty");
  const bool is_wide = body.substr(0, 2).find('\0') != body.npos;  // As UTF-16 is.
  if (plan.format->checks_encoding || (!is_wide && is_utf8(body))) return body;
  return invalid("the message is not UTF-8 text; set the table's encoding, such as windows-1252");
}

// The plan has been checked with a parser like this one.
MessageReader::MessageReader(const TablePlan& plan)
    : plan_(plan), parser_(*plan.format->make_parser(plan.settings)), required_(plan.ids) {
  for (std::size_t i = 0; i < plan.columns.size(); ++i) {
    if (plan.columns[i].topic_level) {
      from_topic_.push_back(i);
    } else if (i != plan.arrival) {
      WEIR_CHECK(parser_->add_column(i, plan.columns[i].path).ok());
    }
  }
  if (plan.own_time) required_.push_back(*plan.own_time);
}

Status MessageReader::check_keys(const Records& records, std::size_t record) const {
  for (const std::size_t column : required_) {
    const ColumnSpec& spec = plan_.columns[column];
    const auto value = records.value(record, column);
    if (!value || (spec.type == ColumnType::kText && value->text.empty())) {
      return invalid("column {} is part of the key, and there is no value at {}", quote(spec.name),
                     quote(spec.path));
    }
    constexpr std::size_t kSurelyDecimal = 28;
    const std::string_view text = value->text;
    const bool is_odd_number = spec.type == ColumnType::kNumber &&
                               (text.size() > kSurelyDecimal || text.find('e') != text.npos) &&
                               !canonical_decimal(text);
    if (text.size() > kLongestRowId || is_odd_number)
      return invalid("column {}: {} is too long for an id", quote(spec.name), quote(text));
  }
  if (!required_.empty()) return {};
  for (std::size_t column = 0; column < plan_.columns.size(); ++column) {
    if (records.at(record, column).state != Records::Cell::State::kAbsent) return {};
  }
  return invalid("it has none of the table's columns");
}

Status MessageReader::add_records(const Message& message, Time arrival, Records& out) {
  const std::size_t first = out.size();
  WEIR_TRY(parser_->parse(WEIR_TRY(decode_body(plan_, message.body, decoded_)), out));
  for (const std::size_t column : from_topic_) {
    if (!is_utf8(message.topic)) return invalid("the topic is not UTF-8 text");
    const int level = *plan_.columns[column].topic_level;
    const auto levels =
        split(message.topic, plan_.subscription ? plan_.subscription->topic_separator : '/');
    if (message.topic.empty() || level >= std::ssize(levels)) continue;
    const std::string_view text = level == ColumnSpec::kWholeTopic ? message.topic : levels[level];
    for (std::size_t record = first; record < out.size(); ++record)
      WEIR_TRY(out.put_text(record, column, text));
  }
  for (std::size_t record = first; record < out.size(); ++record) {
    const Status status = check_keys(out, record);
    if (!status.ok()) return status.with_context(fmt::format("record {}", record - first + 1));
    if (plan_.arrival) out.put_stored(record, *plan_.arrival, ScalarView{ticks_of(arrival)});
  }
  return {};
}

Status MessageReader::read(const Message& message, Time arrival, Records& out) {
  const std::size_t before = out.size();
  Status status = add_records(message, arrival, out);
  if (!status.ok()) out.truncate(before);
  return status;
}

}  // namespace weir::table
