#include "table/table_stream.h"

#include "base/text.h"
#include "model/table_stream.h"
#include "table/grid.h"

namespace weir::table {
namespace {

ColumnType column_type_of(const Field& field) {
  return field.scalar == TypeCode::kString    ? ColumnType::kText
         : field.scalar == TypeCode::kDecimal ? ColumnType::kNumber
                                              : ColumnType::kTime;
}

// Carries rows from a stream's present layout to the plan's.
class RowCarrier {
 public:
  RowCarrier(const TablePlan& plan, const RowType& row_type, const store::StoredType& from)
      : row_type_(row_type),
        from_(*from.layout),
        decimal_mark_(plan.decimal_mark),
        record_(plan.columns, plan.decimal_mark),
        row_(row_type.layout.shape()),
        carried_(row_type.layout.shape(), false) {
    const std::vector<Property>& earlier = from.definition->properties;
    for (const ColumnSpec& column : plan.columns) {
      const Field* source = from_.find(column.name);
      const auto renamed = std::ranges::find(earlier, column.path, &Property::description);
      if (source == nullptr && !column.path.empty() && renamed != earlier.end())
        source = from_.find(renamed->id);
      sources_.emplace_back(source, column.type);
    }
    for (const Field& field : from_.fields()) {
      if (!field.is_key() && std::ranges::count(sources_, &field, &Source::first) == 0)
        unused_.push_back(&field);
    }
  }

  Status add(const Rows& rows, std::size_t row) {
    record_.truncate(0);
    WEIR_TRY(record_.add_record());
    row_.clear();
    row_.add_row();
    KeyParts parts;
    for (std::size_t column = 0; column < sources_.size(); ++column) {
      const Field& field = row_type_.layout.fields()[column];
      const auto value = convert(rows, row, column);
      if (!field.is_key()) {
        if (value) field.set_last(row_, *value);
      } else if (value) {
        parts.at(field.key_part) = {value->word, 0, std::string(value->text)};
      } else {
        ++dropped;
        return {};
      }
    }
    for (const Field* field : unused_) dropped += field->is_null(rows, row) ? 0 : 1;
    Key key;
    WEIR_TRY(row_type_.layout.key().encode(parts, key));
    row_.set_last_key(key);
    dropped += carried_.find(key) ? 1 : 0;
    carried_.apply(Operation::kUpdate, row_, 0, 1);
    return {};
  }

  void finish(Rows& to) const {
    for (const RowChanges all = carried_.changes_since(0); const RowRef& each : all.rows)
      to.append(*each.rows, each.row, each.row + 1);
  }

  std::uint64_t dropped = 0;

 private:
  using Source = std::pair<const Field*, ColumnType>;

  std::optional<ScalarView> convert(const Rows& rows, std::size_t row, std::size_t column) {
    const auto [source, type] = sources_[column];
    const auto value =
        source != nullptr ? field_value(from_, *source, rows, row, room_) : std::nullopt;
    if (!value || column_type_of(*source) == type) return value;
    Buffer text;
    write_plain(text, column_type_of(*source), *value);
    if (column_type_of(*source) == ColumnType::kNumber)
      std::replace(text.data(), text.data() + text.size(), '.', decimal_mark_);
    dropped += record_.put_text(column, text.view()).ok() ? 0 : 1;
    return record_.value(0, column);
  }

  const RowType& row_type_;
  const Layout& from_;
  const char decimal_mark_;
  std::vector<Source> sources_;
  std::vector<const Field*> unused_;
  Records record_;
  Scalar room_;
  Rows row_;
  RowSet carried_;
};

template <typename Visit>
Status each_stored_slice(const store::Namespace& space, const store::StoredStream& stream,
                         Visit visit) {
  store::HistoryReader history = WEIR_TRY(space.history(Principal::hub()));
  history.open(stream);
  for (store::Slice slice; !(slice = WEIR_TRY(history.next())).empty();) WEIR_TRY(visit(slice));
  return {};
}

Status carry_rows_over(store::Namespace& space, const store::StreamHandle& stream,
                       const TablePlan& plan, const RowType& row_type, std::uint64_t& dropped) {
  RowCarrier carrier(plan, row_type, *stream->type);
  WEIR_TRY(each_stored_slice(space, *stream, [&](const store::Slice& slice) -> Status {
    for (std::size_t row = slice.begin; row < slice.end; ++row)
      WEIR_TRY(carrier.add(*slice.rows, row));
    return {};
  }));
  // Old keys may have merged, so the rows go in all at once.
  const auto convert = [&](const Rows& /*from*/, std::size_t /*begin*/, std::size_t /*end*/,
                           Rows& to) {
    if (to.empty()) carrier.finish(to);
    return Status();
  };
  WEIR_TRY(space.retype_stream(Principal::hub(), stream,
                               {.id = stream->id(), .type_id = row_type.type->id}, convert));
  dropped += carrier.dropped;
  return {};
}

}  // namespace

Status check_table_name(const store::Namespace& space, std::string_view name) {
  const store::StreamHandle stream = WEIR_TRY(space.catalog(Principal::hub())).find_stream(name);
  if (!stream || is_table(stream->definition)) return {};
  return error(Code::kConflict, "table {} needs a stream of its name, and that is another's",
               quote(name));
}

Status check_rows_can_move(const store::Namespace& space, const TablePlan& plan) {
  const store::StreamHandle stream =
      WEIR_TRY(space.catalog(Principal::hub())).find_stream(plan.name);
  const RowType row_type(plan);
  if (!stream || stream->type->id() == row_type.type->id) return {};
  const std::size_t row_bytes = Rows(row_type.layout.shape()).columns.size() * sizeof(std::int64_t);
  std::size_t bytes = 0;
  WEIR_TRY(each_stored_slice(space, *stream, [&](const store::Slice& slice) {
    bytes += (slice.end - slice.begin) * row_bytes;
    for (const Column& column : slice.rows->columns) {
      for (std::size_t row = slice.begin; column.is_text() && row < slice.end; ++row)
        bytes += column.text(row).size();
    }
    return Status();
  }));
  if (bytes <= limits::kBatchBytes) return {};
  return error(Code::kTooLarge,
               "table {} holds more than {} MiB, too much to move to other columns; give the "
               "changed table a new name",
               quote(plan.name), limits::kBatchBytes / limits::kMiB);
}

Result<store::StreamHandle> ensure_table_stream(store::Namespace& space, const TablePlan& plan,
                                                const RowType& row_type, std::uint64_t& dropped) {
  const Principal& hub = Principal::hub();
  WEIR_TRY(check_table_name(space, plan.name));
  WEIR_TRY(space.create_type(hub, row_type.type));
  store::StreamHandle stream = WEIR_TRY(space.catalog(hub)).find_stream(plan.name);
  if (!stream) {
    return WEIR_TRY(space.create_stream(hub, {.id = plan.name, .type_id = row_type.type->id},
                                        store::Namespace::IfExists::kMustMatch))
        .object;
  }
  if (stream->type->id() == row_type.type->id) return stream;
  WEIR_TRY(carry_rows_over(space, stream, plan, row_type, dropped));
  return ensure_table_stream(space, plan, row_type, dropped);
}

Status load_rows(const store::Namespace& space, const store::StoredStream& stream, RowSet& rows) {
  return each_stored_slice(space, stream, [&](const store::Slice& slice) {
    rows.apply(Operation::kUpdate, *slice.rows, slice.begin, slice.end);
    return Status();
  });
}

}  // namespace weir::table
