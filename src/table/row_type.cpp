#include "table/row_type.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "model/table_stream.h"

namespace weir::table {
namespace {

TypeCode plain_code_of(ColumnType type) {
  return type == ColumnType::kText     ? TypeCode::kString
         : type == ColumnType::kNumber ? TypeCode::kDecimal
                                       : TypeCode::kDateTime;
}

TypePtr make_row_type(const TablePlan& plan) {
  std::vector<Property> properties(plan.columns.size());
  std::ranges::transform(plan.columns, properties.begin(), make_value_property);
  std::vector<std::size_t> keys = plan.ids;
  if (plan.time_id) keys.insert(keys.begin(), *plan.time_id);
  for (int order = 0; const std::size_t key : keys) {
    const ColumnSpec& column = plan.columns[key];
    properties[key] = make_property(column.name, plain_code_of(column.type), order++);
  }
  // So that a column is known again after it has been renamed.
  for (std::size_t i = 0; i < plan.columns.size(); ++i)
    properties[i].description = plan.columns[i].path;
  if (keys.empty()) {
    // The table is one row, but a stream needs a key.
    std::string name = "_Row";
    while (plan.find_column(name)) name += '_';
    properties.push_back(make_property(name, TypeCode::kInt32, 0));
  }
  return make_hashed_type(kTableTypePrefix, std::move(properties));
}

}  // namespace

Property make_property(std::string id, TypeCode code, std::optional<int> key_order) {
  return {.id = std::move(id),
          .type = std::make_shared<const Type>(Type{.id = type_code_name(code), .code = code}),
          .is_key = key_order.has_value(),
          .order = key_order.value_or(0)};
}

Property make_value_property(const ColumnSpec& column) {
  const TypeCode code = plain_code_of(column.type);
  return make_property(column.name,
                       code == TypeCode::kString ? code : in_family(Family::kNullable, code));
}

TypePtr make_hashed_type(std::string_view prefix, std::vector<Property> properties) {
  Buffer facts;
  for (const Property& property : properties) {
    put_text(facts, property.id);
    put_varint(facts, static_cast<std::uint64_t>(property.type->code));
    put_varint(facts, property.is_key ? property.order + 1 : 0);
    if (!property.description.empty()) put_text(facts, property.description);
  }
  return std::make_shared<const Type>(
      Type{.id = fmt::format("{}{:016x}", prefix, hash_bytes(facts.view())),
           .properties = std::move(properties)});
}

RowType::RowType(const TablePlan& plan) : type(make_row_type(plan)), layout(*type) {}

Key RowType::key_before(Time time) const {
  Key key;
  WEIR_CHECK(layout.key().encode({Scalar{ticks_of(time)}}, key).ok());
  if (!key.text.empty()) key.text.resize(sizeof(std::int64_t));
  return key;
}

}  // namespace weir::table
