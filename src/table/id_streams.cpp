#include "table/id_streams.h"

#include "base/text.h"
#include "model/id.h"
#include "table/grid.h"

namespace weir::table {
namespace {

constexpr std::string_view kRowsTypePrefix = "weir.Rows.";

}  // namespace

IdStreams::IdStreams(const TablePlan& plan, const RowType& row_type, store::Namespace& space)
    : plan_(plan), row_type_(row_type), space_(space) {
  std::vector<Property> properties{make_property("Timestamp", TypeCode::kDateTime, 0)};
  for (std::size_t i = 0; i < plan.columns.size(); ++i) {
    if (i == plan.own_time || i == plan.arrival || std::ranges::count(plan.ids, i) > 0) continue;
    columns_.push_back(i);
    properties.push_back(make_value_property(plan.columns[i]));
    if (same_name(properties.back().id, properties[0].id)) properties.back().id += " (column)";
  }
  type_ = make_hashed_type(kRowsTypePrefix, std::move(properties));
}

// Different ids give different texts.
std::string IdStreams::stream_id(const Rows& rows) const {
  std::string id = *plan_.stream_prefix;
  for (const std::size_t column : plan_.ids) {
    const bool is_last = column == plan_.ids.back();
    Scalar room;
    Buffer text;
    write_plain(text, plan_.columns[column].type,
                *row_type_.value(rows, rows.size() - 1, column, room));
    for (const unsigned char c : text.view()) {
      const bool is_escaped = c == '%' || c == '/' || c < ' ' || (c == '.' && !is_last);
      id += is_escaped ? fmt::format("%{:02X}", c) : std::string(1, static_cast<char>(c));
    }
    if (!is_last) id += '.';
  }
  return id;
}

// Null for a type that is not a table's to write to, or that has a column as another type.
const IdStreams::Mapping* IdStreams::map(const TypePtr& type) {
  if (const auto known = mappings_.find(type->id); known != mappings_.end()) return &known->second;
  if (!type->id.starts_with(kRowsTypePrefix)) return nullptr;
  Mapping mapping{type, Layout(*type)};
  if (!mapping.layout.key().is_time()) return nullptr;
  for (const Property& wanted : std::span(type_->properties).subspan(1)) {
    const Field* field = mapping.layout.find(wanted.id);
    if (field != nullptr && (field->is_key() || field->type->code != wanted.type->code))
      return nullptr;
    mapping.fields.push_back(field);
  }
  return &mappings_.emplace(type->id, std::move(mapping)).first->second;
}

// Adds the properties that the stream lacks. It keeps those of columns that are gone, and so all
// of its history. False if that is too long to rewrite.
Result<bool> IdStreams::widen(const store::StreamHandle& stream, const Mapping& mapping) {
  std::vector<Property> properties = mapping.type->properties;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (mapping.fields[i] == nullptr) properties.push_back(type_->properties[i + 1]);
  }
  const TypePtr wider = make_hashed_type(kRowsTypePrefix, std::move(properties));
  WEIR_TRY(space_.create_type(Principal::hub(), wider));
  Stream definition = stream->definition;
  definition.type_id = wider->id;
  const Status status =
      space_.retype_stream(Principal::hub(), stream, definition,
                           [](const Rows& from, std::size_t begin, std::size_t end, Rows& to) {
                             for (std::size_t i = 0; i < to.columns.size(); ++i) {
                               if (i < from.columns.size())
                                 to.columns[i].append(from.columns[i], begin, end);
                               to.columns[i].words.resize(to.size());
                             }
                             return Status();
                           });
  if (status.code() == Code::kTooLarge) return false;
  WEIR_TRY(status);
  return true;
}

// A write gives its new streams the usual rights, which would lay open a table that has others.
Result<bool> IdStreams::create_if_restricted(const std::string& id) {
  AccessPtr access;
  {
    const store::CatalogView catalog = WEIR_TRY(space_.catalog(Principal::hub()));
    const store::StreamHandle& table = catalog.find_stream(plan_.name);
    const AccessPtr& usual = catalog.unchecked().default_access(store::Collection::kStreams);
    if (!table || table->access->entries == usual->entries) return false;
    access = table->access;
  }
  WEIR_TRY(space_.define(Principal::hub(), [&](store::Definer& definer) -> Status {
    if (definer.find_stream(id)) return {};
    WEIR_TRY(definer.ensure_type(type_));
    WEIR_TRY(definer.put_stream({.id = id, .type_id = type_->id}));
    return definer.edit_access({store::Collection::kStreams, id, [&](AccessList& list) {
                                  list = *access;
                                  return Status();
                                }});
  }));
  return true;
}

// Nothing if the id is not valid, or belongs to a stream that is something else.
Result<std::optional<IdStreams::Target>> IdStreams::claim(const std::string& id,
                                                          store::WriteRequest& request) {
  const std::optional<Target> taken;
  if (!check_id(id).ok() || new_ids_.contains(fold_case(id))) return taken;
  const store::StreamHandle stream = WEIR_TRY(space_.catalog(Principal::hub())).find_stream(id);
  if (!stream) {
    if (WEIR_TRY(create_if_restricted(id))) return claim(id, request);
    const auto number = static_cast<std::uint32_t>(request.new_streams.size());
    new_ids_.insert(fold_case(id));
    request.new_streams.push_back({id, type_});
    return Target{StreamNumber{store::WriteRequest::kFirstNewStream + number}, map(type_)};
  }
  const Mapping* mapping = stream->id() == id ? map(stream->type->definition) : nullptr;
  if (mapping == nullptr) return taken;
  if (std::ranges::count(mapping->fields, nullptr) == 0) return Target{stream->number, mapping};
  return WEIR_TRY(widen(stream, *mapping)) ? claim(id, request) : taken;
}

Status IdStreams::add(KeyView id, const Rows& rows, Time time, store::WriteRequest& request) {
  auto found = targets_.find(id);
  const bool is_known = found != targets_.end();
  if (!is_known) found = new_targets_.find(id);
  if (!is_known && found == new_targets_.end()) {
    constexpr std::size_t kStemBytes = 200;
    const std::string wanted = stream_id(rows);
    std::optional<Target> target = WEIR_TRY(claim(wanted, request));
    for (std::uint64_t seed = 0; !target; ++seed) {
      target = WEIR_TRY(claim(fmt::format("{}~{:016x}", trim(utf8_prefix(wanted, kStemBytes)),
                                          hash_bytes(wanted, seed)),
                              request));
    }
    const bool is_new = index_of(target->stream) >= store::WriteRequest::kFirstNewStream;
    found = (is_new ? new_targets_ : targets_).emplace(Key(id), *target).first;
  }
  const auto [stream, mapping] = found->second;
  const std::uint32_t block = request.batch.block_for(mapping->layout.shape());
  Rows& events = request.batch.blocks[block];
  events.add_row();
  events.set_last_key({ticks_of(time)});
  Scalar room;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (const auto value = row_type_.value(rows, rows.size() - 1, columns_[i], room))
      mapping->fields[i]->set_last(events, *value);
  }
  request.batch.add(stream, Operation::kUpdate, block, 1);
  return {};
}

void IdStreams::end_request(bool was_written) {
  new_targets_.clear();
  new_ids_.clear();
  if (!was_written) targets_.clear();
}

}  // namespace weir::table
