#include "query/interpolator.h"

namespace weir::query {

Result<Interpolator> Interpolator::of(const Source& source) {
  Interpolator made(WEIR_TRY(Axis::of(source.layout())), source.modes());
  for (const Field& field : source.layout().fields()) {
    made.parts_.push_back(
        {&field, source.modes().properties[made.parts_.size()], columns_of(field)});
  }
  return made;
}

void Interpolator::copy(const Part& part, Neighbour from, Rows& out) {
  for (const int column : part.columns) {
    out.columns[column].set_last_key(from.rows.columns[column].key(from.row));
  }
}

Status Interpolator::calculate(KeyView key, const Slice& before, const Slice& after, Rows& out) {
  if (modes_->is_discrete || (before.empty() && (after.empty() || !modes_->extends_backward)) ||
      (after.empty() && !modes_->extends_forward)) {
    return {};
  }
  const bool is_outside = before.empty() || after.empty();
  const Neighbour left = before.empty() ? Neighbour{*after.rows, after.begin}
                                        : Neighbour{*before.rows, before.end - 1};
  const Neighbour right = after.empty() ? left : Neighbour{*after.rows, after.begin};
  const Number start = axis_.position(left.rows.key(left.row));
  const Number passed = axis_.position(key) - start;
  const Number length = axis_.position(right.rows.key(right.row)) - start;

  out.add_row();
  out.set_last_key(key);
  for (const Part& part : parts_) {
    using enum Interpolation;
    const Field& field = *part.field;
    const bool allows_for_null = part.mode == kNullableLeading || part.mode == kNullableTrailing;
    const bool has_null =
        field.is_null(left.rows, left.row) || field.is_null(right.rows, right.row);
    if (!field.is_key() && (part.mode == kDiscrete || (is_outside && allows_for_null))) continue;
    // A key among the parts is the offset of a DateTimeOffset.
    if (field.is_key() || is_outside || part.mode == kStepwiseLeading ||
        (has_null && part.mode == kNullableLeading)) {
      copy(part, left, out);
    } else if (part.mode == kStepwiseTrailing || (has_null && part.mode == kNullableTrailing)) {
      copy(part, right, out);
    } else if (!has_null) {
      WEIR_TRY(blend(part, left, right, passed, length, out));
    }
  }
  return {};
}

Status Interpolator::blend(const Part& part, Neighbour left, Neighbour right, Number passed,
                           Number length, Rows& out) {
  const Field& field = *part.field;
  if (is_enum(field.type->code)) field.set_last(out, {});
  if (!is_measurable(field)) return {};
  const Number from = number_at(field, left.rows, left.row);
  const Number to = number_at(field, right.rows, right.row);
  const bool has_length = length > 0 && std::isfinite(length);
  if (field.scalar == TypeCode::kBoolean || from == to || !has_length) {
    copy(part, 2 * passed <= length ? left : right, out);
    return {};
  }
  const bool is_finite = std::isfinite(from) && std::isfinite(to);
  const Number value = is_finite ? from + (to - from) * passed / length : from + to;
  WEIR_TRY(scalar_from_number(field.scalar, value, value_));
  value_.offset_minutes = field.get(left.rows, left.row).offset_minutes;
  field.set_last(out, value_);
  return {};
}

}  // namespace weir::query
