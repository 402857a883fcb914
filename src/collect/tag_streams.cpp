#include "collect/tag_streams.h"

namespace weir::collect {

Result<std::vector<store::StreamHandle>> TagStreams::ensure(std::span<const Wanted> tags) {
  std::vector<store::StreamHandle> streams(tags.size());
  std::map<TypeCode, store::TypeHandle> types;
  const auto define = [&](store::Definer& definer) -> Status {
    for (std::size_t i = 0; i < tags.size(); ++i) {
      const TagSpec& spec = tags[i].spec;
      store::StreamHandle& stream = streams[i] = definer.find_stream(spec.name);
      if (stream ? layout_of(*stream) == nullptr : tags[i].type == TypeCode::kEmpty) continue;
      if (source_.empty()) continue;
      Stream definition = stream ? stream->definition : Stream{.id = spec.name};
      if (!stream) {
        const TypeCode code = spec.details().rules.converted_type(tags[i].type);
        if (!types[code]) types[code] = WEIR_TRY(definer.ensure_type(tag::make_type(code)));
        definition.type_id = types[code]->definition->id;
      }
      spec.describe(definition, source_);
      stream = WEIR_TRY(definer.put_stream(std::move(definition)));
    }
    return {};
  };
  WEIR_TRY(space_.define(Principal::hub(), define));
  return streams;
}

const Layout* TagStreams::layout_of(const store::StoredStream& stream) {
  const auto [known, is_new] = is_tag_type_.try_emplace(stream.type);
  if (is_new) known->second = tag::is_tag_type(*stream.type->definition);
  return known->second ? &stream.layout() : nullptr;
}

}  // namespace weir::collect
