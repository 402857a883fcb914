#include "model/event_writer.h"

namespace weir {
namespace {

// Members are each written with a comma after them; this takes the last one back.
void close_object(Buffer& out) {
  if (out.view().back() == ',') out.truncate(out.size() - 1);
  out.append('}');
}

}  // namespace

void EventWriter::write_time(Buffer& out, Time time) {
  char* room = out.room(2 * remembered_text_.size());
  if (time == remembered_time_) {
    std::memcpy(room, remembered_text_.data(), remembered_text_.size());
    out.extend_to(room + remembered_size_);
    return;
  }
  const std::size_t start = out.size();
  write_scalar_json(out, TypeCode::kDateTime, {.word = ticks_of(time)});
  remembered_time_ = time;
  remembered_size_ = out.size() - start;
  std::memcpy(remembered_text_.data(), out.data() + start, remembered_text_.size());
}

bool EventWriter::omits(const Field& field, const Rows& rows, std::size_t row) const {
  if (verbose_) return false;
  if (field.presence_column != Field::kNone) return field.is_null(rows, row);
  const ScalarView value = field.get(rows, row);
  return value.word == 0 && value.offset_minutes == 0 && value.text.empty();
}

void EventWriter::write_value(Buffer& out, const Field& field, const Rows& rows, std::size_t row) {
  if (field.is_null(rows, row)) {
    out.append("null");
  } else if (field.form == Field::Form::kScalar) {
    write_scalar_json(out, field.scalar, field.get(rows, row));
  } else if (field.form == Field::Form::kObject) {
    out.append('{');
    for (const Field& member : field.members) {
      if (omits(member, rows, row)) continue;
      out.append(member.json_name);
      write_value(out, member, rows, row);
      out.append(',');
    }
    close_object(out);
  } else {
    out.append(field.get(rows, row).text);
  }
}

void EventWriter::write_member(Buffer& out, const Layout& layout, const Field& field,
                               const Rows& rows, std::size_t row) {
  if (!field.is_key()) {
    write_value(out, field, rows, row);
  } else if (layout.key().is_time()) {
    write_time(out, time_at(rows.columns[0].words[row]));
  } else {
    Scalar part = layout.key().decode(rows.key(row), field.key_part);
    if (field.offset_column != Field::kNone && rows.columns.size() > 1) {
      part.offset_minutes = rows.columns[field.offset_column].words[row];
    }
    write_scalar_json(out, field.scalar, part);
  }
}

void EventWriter::write_object(Buffer& out, const Layout& layout, const Rows& rows, std::size_t row,
                               bool key_only) {
  out.append('{');
  for (const Field& field : layout.fields()) {
    if (!field.is_key() && (key_only || omits(field, rows, row))) continue;
    out.append(field.json_name);
    write_member(out, layout, field, rows, row);
    out.append(',');
  }
  close_object(out);
}

void EventWriter::write_table_row(Buffer& out, const Layout& layout, const Rows& rows,
                                  std::size_t row) {
  char separator = '[';
  for (const Field& field : layout.fields()) {
    out.append(std::exchange(separator, ','));
    write_member(out, layout, field, rows, row);
  }
  out.append(']');
}

void EventWriter::write_events(Buffer& out, const Layout& layout, const Rows& rows,
                               std::size_t begin, std::size_t end) {
  for (std::size_t row = begin; row < end; ++row) {
    if (row > begin) out.append(',');
    write_event(out, layout, rows, row);
  }
}

}  // namespace weir
