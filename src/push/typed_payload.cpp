#include "push/typed_payload.h"

#include <fmt/compile.h>

#include "base/text.h"
#include "model/json_writer.h"

namespace weir::push {

std::uint32_t TypedPayload::add(const feed::Update& update) {
  if (roles_.type != update.stream.type) assign_roles(update.stream.type);
  std::uint32_t row = update.begin;
  for (; row < update.end && records_ < most_records_; row += rows_per_record(update.operation)) {
    const std::size_t before = out_.size();
    out_.append(records_ == 0 ? '[' : ',');
    write_record(update, row);
    if (records_ > 0 && out_.size() + 1 > most_bytes_) {
      out_.truncate(before);
      break;
    }
    ++records_;
  }
  return row - update.begin;
}

std::string_view TypedPayload::finish() {
  out_.append(']');
  return out_.view();
}

void TypedPayload::clear() {
  out_.clear();
  records_ = 0;
}

void TypedPayload::assign_roles(const store::TypeHandle& type) {
  roles_ = {type};
  for (const Field& field : type->layout->fields()) {
    if (field.is_key()) continue;
    if (same_word(field.id, "Value")) {
      roles_.value = &field;
    } else {
      roles_.others.push_back(&field);
    }
  }
  if (roles_.value == nullptr && roles_.others.size() == 1) {
    roles_.value = roles_.others.front();
    roles_.others.clear();
  }
  if (roles_.value == nullptr) return;
  const auto quality = std::ranges::find_if(
      roles_.others, [](const Field* field) { return same_word(field->id, "Quality"); });
  if (quality == roles_.others.end()) return;
  roles_.quality = *quality;
  roles_.others.erase(quality);
}

void TypedPayload::write_record(const feed::Update& update, std::uint32_t row) {
  // Fixed widths, so that ids sort as text in commit order.
  constexpr std::size_t kMostIdBytes = 96;
  const store::Position& at = update.commit.position;
  out_.extend_to(fmt::format_to(
      out_.room(kMostIdBytes), FMT_COMPILE(R"({{"id":"{:016x}-{:012x}-{:012x}-{:08x}","stream":)"),
      at.log_id, at.epoch, at.sequence, update.ordinal + row - update.begin));
  write_json_string(out_, update.stream.id());
  out_.append(R"(,"op":")");
  out_.append(operation_name(update.operation));
  out_.append(R"(","time":)");
  write_keys(update, row);
  if (!is_removal(update.operation)) write_values(update.rows, row);
  out_.append('}');
}

void TypedPayload::write_keys(const feed::Update& update, std::uint32_t row) {
  const Layout& layout = update.stream.layout();
  const bool is_window = update.operation == Operation::kRemoveWindow;
  if (layout.key().is_time()) {
    events_.write_time(out_, time_at(update.rows.key(row).word));
    if (!is_window) return;
    out_.append(R"(,"end":)");
    events_.write_time(out_, time_at(update.rows.key(row + 1).word));
    return;
  }
  events_.write_time(out_, update.commit.time);
  out_.append(R"(,"key":)");
  events_.write_keys(out_, layout, update.rows, row);
  if (!is_window) return;
  out_.append(R"(,"end":)");
  events_.write_keys(out_, layout, update.rows, row + 1);
}

void TypedPayload::write_values(const Rows& rows, std::uint32_t row) {
  out_.append(R"(,"value":)");
  if (roles_.value != nullptr) {
    events_.write_value(out_, *roles_.value, rows, row);
    if (roles_.quality != nullptr) {
      out_.append(R"(,"quality":)");
      events_.write_value(out_, *roles_.quality, rows, row);
    }
    const auto is_null = [&](const Field* field) { return field->is_null(rows, row); };
    if (std::ranges::all_of(roles_.others, is_null)) return;
    out_.append(R"(,"properties":)");
  }
  out_.append('{');
  for (const Field* field : roles_.others) {
    if (field != roles_.others.front()) out_.append(',');
    out_.append(field->json_name);
    events_.write_value(out_, *field, rows, row);
  }
  out_.append('}');
}

}  // namespace weir::push
