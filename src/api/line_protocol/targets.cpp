#include "api/line_protocol/targets.h"

#include <map>

#include "api/line_protocol/stream_ids.h"
#include "base/text.h"

namespace weir::api::line_protocol {
namespace {

// These belong to no catalog; they lend their layouts to streams that do not exist yet.
const store::TypeHandle& type_for_new_stream(TypeCode value_type) {
  static const auto types = [] {
    std::map<TypeCode, store::TypeHandle> made;
    for (const TypeCode code : {TypeCode::kDouble, TypeCode::kInt64, TypeCode::kUInt64,
                                TypeCode::kBoolean, TypeCode::kString}) {
      made[code] = std::make_shared<store::StoredType>(
          0, make_time_series_type("weir." + type_code_name(code), {{"Value", code}}));
    }
    return made;
  }();
  return types.at(value_type);
}

}  // namespace

Target Targets::find(const store::Catalog& catalog, const Point& point, const FieldValue& field) {
  // Senders mostly repeat their streams in the order in which those were created, so the next
  // one can be confirmed without hashing.
  const store::StreamHandle& expected = catalog.stream(expected_);
  Known known{expected_};
  if (expected && expected->deleted_at == 0 && is_plainly_id_of(expected->id(), point, field)) {
    known.type = &expected->type;
    if (const store::StreamHandle& soon = catalog.stream(StreamNumber{index_of(expected_) + 3})) {
      __builtin_prefetch(soon->id().data());
    }
  } else {
    compose_id(point, field, id_);
    known = find_or_add(catalog, id_.view(), field.type);
  }
  expected_ = StreamNumber{index_of(known.stream) + 1};
  for (const Sink& sink : sinks_) {
    if (sink.type == *known.type) return {known.stream, &sink};
  }
  return {known.stream, add_sink(*known.type)};
}

Targets::Known Targets::look_up(const store::Catalog& catalog, std::string_view id) const {
  if (!added_.empty()) {
    std::string scratch;
    if (const auto found = added_.find(fold_case(id, scratch)); found != added_.end()) {
      const auto [index, type] = found->second;
      return {StreamNumber{store::WriteRequest::kFirstNewStream + index},
              request_.new_streams[index].id, type};
    }
  }
  const store::StreamHandle& stream = catalog.find_stream(id);
  return stream ? Known{stream->number, stream->id(), &stream->type} : Known();
}

Targets::Known Targets::find_or_add(const store::Catalog& catalog, std::string_view id,
                                    TypeCode value_type) {
  const Known plain = look_up(catalog, id);
  if (plain.type != nullptr && plain.id == id) return plain;
  // A series keeps its suffixed stream even after the reason for the suffix has been deleted.
  const std::string suffixed = with_hash_suffix(id);
  if (const Known found = look_up(catalog, suffixed); found.type != nullptr) return found;

  const bool needs_suffix = plain.type != nullptr || count_characters(id) > limits::kIdCharacters;
  const store::TypeHandle& type = type_for_new_stream(value_type);
  const auto index = static_cast<std::uint32_t>(request_.new_streams.size());
  request_.new_streams.push_back({needs_suffix ? suffixed : std::string(id), type->definition});
  added_.emplace(fold_case(request_.new_streams.back().id), std::pair(index, &type));
  return {StreamNumber{store::WriteRequest::kFirstNewStream + index}, "", &type};
}

const Sink* Targets::add_sink(const store::TypeHandle& type) {
  const Layout& layout = *type->layout;
  const Field* value = layout.find("Value");
  const bool is_writable = layout.key().is_time() && value != nullptr && !value->is_key() &&
                           value->form == Field::Form::kScalar;
  sinks_.push_back({type, is_writable ? value : nullptr, request_.batch.block_for(layout.shape())});
  return &sinks_.back();
}

}  // namespace weir::api::line_protocol
