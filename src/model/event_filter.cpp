#include "base/text.h"
#include "model/filter.h"
#include "model/filter_tree.h"

namespace weir {
namespace {

using FieldPath = std::vector<const Field*>;

filter::Kind filter_kind_of(TypeCode scalar) {
  using enum filter::Kind;
  if (scalar == TypeCode::kBoolean) return kBoolean;
  if (scalar == TypeCode::kTimeSpan) return kSpan;
  if (is_instant(scalar)) return kTime;
  if (is_integer(scalar)) return kWhole;
  return is_real(scalar) ? kReal : kText;
}

Result<FieldPath> find_field_path(const Layout& layout, std::span<const std::string> names) {
  FieldPath path;
  for (const std::string& name : names) {
    const Field* field = find_field(path.empty() ? layout.fields() : path.back()->members, name);
    if (field == nullptr) return invalid("the type has no property {}", quote(name));
    path.push_back(field);
  }
  if (path.back()->form == Field::Form::kScalar) return path;
  return invalid("{} is a collection or an object, which cannot be filtered", quote(names.back()));
}

class EventSubject final : public filter::Subject {
 public:
  EventSubject(const Layout& layout, std::span<const FieldPath> members, const Rows& rows)
      : layout_(layout), members_(members), rows_(rows) {}

  void move_to(std::size_t row) { row_ = row; }

  Number number(std::size_t member) override {
    if (is_null(member)) return kNullNumber;
    const Field& field = *members_[member].back();
    return number_of(field.scalar, value(field));
  }

  std::optional<std::string_view> text(std::size_t member, std::string& room) override {
    if (is_null(member)) return {};
    const Field& field = *members_[member].back();
    const ScalarView found = value(field);
    if (field.scalar == TypeCode::kChar) {
      return room = encode_character(static_cast<char32_t>(found.word));
    }
    if (field.scalar == TypeCode::kGuid && found.text.empty()) {
      return "00000000-0000-0000-0000-000000000000";
    }
    return field.is_key() ? room.assign(found.text) : found.text;
  }

  Ticks offset(std::size_t member) override {
    const int column = members_[member].back()->offset_column;
    return std::chrono::minutes(column == Field::kNone ? 0 : rows_.columns[column].words[row_]);
  }

 private:
  bool is_null(std::size_t member) const {
    for (const Field* field : members_[member]) {
      if (field->is_null(rows_, row_)) return true;
    }
    return false;
  }

  ScalarView value(const Field& field) {
    if (!field.is_key()) return field.get(rows_, row_);
    if (layout_.key().is_time()) return {rows_.columns[0].words[row_]};
    return key_part_ = layout_.key().decode(rows_.key(row_), field.key_part);
  }

  const Layout& layout_;
  std::span<const FieldPath> members_;
  const Rows& rows_;
  std::size_t row_ = 0;
  Scalar key_part_;
};

}  // namespace

Result<EventFilter> EventFilter::parse(std::string_view text, const Layout& layout) {
  EventFilter parsed;
  parsed.layout_ = &layout;
  const auto find_member = [&](std::span<const std::string> names) -> Result<filter::Node> {
    parsed.members_.push_back(WEIR_TRY(find_field_path(layout, names)));
    const Field& field = *parsed.members_.back().back();
    return filter::Node{.op = filter::Op::kMember,
                        .kind = filter_kind_of(field.scalar),
                        .member = parsed.members_.size() - 1,
                        .type = field.type.get()};
  };
  parsed.root_ = std::make_shared<filter::Node>(WEIR_TRY(filter::parse(text, find_member, false)));
  return parsed;
}

Status EventFilter::select(const Rows& rows, std::size_t begin, std::size_t end,
                           std::vector<std::uint32_t>& picked) const {
  picked.clear();
  EventSubject subject(*layout_, members_, rows);
  for (std::size_t row = begin; row < end; ++row) {
    subject.move_to(row);
    if (WEIR_TRY(filter::holds(*root_, subject))) picked.push_back(static_cast<std::uint32_t>(row));
  }
  return {};
}

}  // namespace weir
