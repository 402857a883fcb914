#include "base/csv.h"
#include "model/json_writer.h"
#include "table/grid.h"

namespace weir::table {

void write_plain(Buffer& out, ColumnType type, ScalarView value) {
  if (type == ColumnType::kTime) return write_time(out, time_at(value.word));
  out.append(type == ColumnType::kNumber && value.text.empty() ? "0" : value.text);
}

GridWriter::GridWriter(const Grid& grid, bool quotes_integers)
    : grid_(grid), quotes_integers_(quotes_integers) {
  for (const Heading& heading : grid.headings) {
    Buffer member;
    member.append(members_.empty() ? '{' : ',');
    JsonWriter(member).key(heading.name);
    members_.push_back(member.str());
  }
}

void GridWriter::write_json(Buffer& out, std::size_t row, std::size_t column) {
  constexpr std::size_t kDigitsOfADouble = 15;
  const ColumnType type = grid_.headings[column].type;
  const auto value = grid_.cell(row, column, room_);
  if (!value) return out.append("null");
  if (type == ColumnType::kText) return write_json_string(out, value->text);
  const bool is_quoted =
      type == ColumnType::kTime || (quotes_integers_ && value->text.size() > kDigitsOfADouble &&
                                    value->text.find_first_of(".e") == std::string_view::npos);
  if (is_quoted) out.append('"');
  write_plain(out, type, *value);
  if (is_quoted) out.append('"');
}

void GridWriter::write_object(Buffer& out, std::size_t row) {
  for (std::size_t column = 0; column < members_.size(); ++column) {
    out.append(members_[column]);
    write_json(out, row, column);
  }
  out.append('}');
}

void GridWriter::write_values(Buffer& out, std::size_t row) {
  for (std::size_t column = 0; column < members_.size(); ++column) {
    out.append(',');
    write_json(out, row, column);
  }
}

void GridWriter::write_csv_header(Buffer& out) const {
  for (const Heading& heading : grid_.headings) {
    if (&heading != grid_.headings.data()) out.append(',');
    write_csv_text(out, heading.name);
  }
  out.append("\r\n");
}

void GridWriter::write_csv(Buffer& out, std::size_t row) {
  for (std::size_t column = 0; column < members_.size(); ++column) {
    if (column > 0) out.append(',');
    const ColumnType type = grid_.headings[column].type;
    const auto value = grid_.cell(row, column, room_);
    if (!value) continue;
    type == ColumnType::kText ? write_csv_text(out, value->text) : write_plain(out, type, *value);
  }
  out.append("\r\n");
}

}  // namespace weir::table
