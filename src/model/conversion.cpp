#include "model/conversion.h"

#include <numeric>

#include "base/text.h"

namespace weir {
namespace {

// Every integer type but UInt64 encodes a key in the same way.
bool keeps_key_encoding(TypeCode from, TypeCode to) {
  if (from == to) return true;
  if (!is_integer(from) || !is_integer(to) || to == TypeCode::kUInt64) return false;
  return whole_range(to).first <= whole_range(from).first &&
         whole_range(to).second >= whole_range(from).second;
}

Status check_view_keys(const ViewMap& map) {
  const auto from = key_properties(*map.source);
  const auto to = key_properties(*map.target);
  const auto becomes = [&](const Property* source, const Property* target) {
    return std::ranges::find(map.entries, source, &ViewMap::Entry::source)->target == target &&
           keeps_key_encoding(source->type->code, target->type->code);
  };
  if (std::ranges::equal(from, to, becomes)) return {};
  return invalid(
      "the key of type {} must map to the key of type {}, part for part, and keep its type or "
      "become a wider integer",
      quote(map.source->id), quote(map.target->id));
}

Result<const Unit*> known_unit(std::string_view text) {
  if (const Unit* unit = find_unit(text)) return unit;
  return invalid("{} is not the name or abbreviation of a unit; letter case matters", quote(text));
}

}  // namespace

Result<Conversion> Conversion::of_view(const ViewMap& map, const Layout& from, const Layout& to) {
  WEIR_TRY(check_view_keys(map));
  Conversion conversion(to);
  conversion.origins_[0] = 0;
  WEIR_TRY(conversion.plan(map, from.fields(), to.fields()));
  return conversion;
}

Status Conversion::plan(const ViewMap& map, const std::vector<Field>& from,
                        const std::vector<Field>& to) {
  for (std::size_t place = 0; place < from.size(); ++place) {
    const ViewMap::Entry& entry = map.entries[place];
    if (entry.target == nullptr) continue;
    const Field& source = from[place];
    const Field& target = *find_field(to, entry.target->id, place);
    if ((entry.flags & ViewMap::kInvalid) != 0) {
      return invalid("property {}, of type {}, cannot be converted to {}, of type {}",
                     quote(source.id), type_code_name(source.type->code), quote(target.id),
                     type_code_name(target.type->code));
    }
    if (entry.inner) {
      origins_[target.presence_column] = source.presence_column;
      WEIR_TRY(plan(*entry.inner, source.members, target.members));
    } else {
      plan_value(source, target);
    }
  }
  return {};
}

void Conversion::plan_value(const Field& from, const Field& to) {
  if (to.presence_column != Field::kNone) {
    origins_[to.presence_column] =
        from.presence_column == Field::kNone ? kOnes : from.presence_column;
  }
  if (to.offset_column != Field::kNone) origins_[to.offset_column] = from.offset_column;
  for (std::size_t member = 0; member < to.members.size(); ++member) {
    plan_value(from.members[member], to.members[member]);
  }
  if (to.column == Field::kNone) return;
  origins_[to.column] = from.scalar == to.scalar ? from.column : kNumbers;
  if (from.scalar != to.scalar) numbers_.push_back({&from, &to});
}

Result<Conversion> Conversion::of_units(const Layout& layout, std::span<const UnitChange> changes) {
  Conversion conversion(layout);
  std::iota(conversion.origins_.begin(), conversion.origins_.end(), 0);
  for (const UnitChange& change : changes) {
    WEIR_TRY(conversion.plan_units(change).with_context("property " + quote(change.property_id)));
  }
  return conversion;
}

Status Conversion::plan_units(const UnitChange& change) {
  const Field* field = to_->find(change.property_id);
  if (field == nullptr) return invalid("the type has no such property");
  if (change.from.empty()) return invalid("it has no Uom, on its type or on the stream");
  if (change.from == change.to) return {};
  if (field->is_key()) return invalid("the unit of a key cannot be converted");
  if (!is_measurable(*field) || !is_numeric(field->scalar)) return invalid("it is not a number");
  if (origins_[field->column] == kNumbers) return invalid("it is listed twice");

  const Unit* from = WEIR_TRY(known_unit(change.from));
  const Unit* to = WEIR_TRY(known_unit(change.to));
  if (from->quantity != to->quantity) {
    return invalid("{} is a unit of {}, and {} of {}", quote(from->id), from->quantity,
                   quote(to->id), to->quantity);
  }
  if (from == to) return {};
  origins_[field->column] = kNumbers;
  numbers_.push_back({field, field, from, to});
  return {};
}

Status Conversion::apply(const Rows& from, std::size_t begin, std::size_t end, Rows& to) const {
  for (std::size_t index = 0; index < origins_.size(); ++index) {
    const int origin = origins_[index];
    Column& column = to.columns[index];
    if (origin >= 0) {
      column.append(from.columns[origin], begin, end);
    } else if (origin != kNumbers) {
      column.words.resize(column.words.size() + end - begin,
                          origin == kOnes ? 1 : std::ssize(column.bytes));
    }
  }
  for (const NumberChange& change : numbers_) {
    WEIR_TRY(convert(change, from, begin, end, to.columns[change.to->column]));
  }
  return {};
}

Status Conversion::convert(const NumberChange& change, const Rows& from, std::size_t begin,
                           std::size_t end, Column& to) const {
  Scalar value;
  for (std::size_t row = begin; row < end; ++row) {
    to.add_default();
    if (change.from->is_null(from, row)) continue;
    Number number = number_at(*change.from, from, row);
    if (change.from_unit != nullptr) {
      number = convert_unit(number, *change.from_unit, *change.to_unit);
    }
    if (const Status status = scalar_from_number(change.to->scalar, number, value); !status.ok()) {
      const std::string index = to_->key().format(from.key(row));
      return status.with_context(fmt::format("property {} at {}", quote(change.to->id), index))
          .with_parameter("Index", index);
    }
    to.set_last_key({value.word, value.text});
  }
  return {};
}

}  // namespace weir
