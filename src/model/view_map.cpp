#include "model/view_map.h"

#include <map>

#include "base/text.h"
#include "model/field_values.h"

namespace weir {
namespace {

bool is_convertible(const Type& from, const Type& to) {
  if (is_enum(from.code) || is_enum(to.code)) return is_enum(from.code) && is_enum(to.code);
  if (is_composite(from.code) || is_composite(to.code)) return same_definition(from, to);
  if (family_of(from.code) == Family::kArray || family_of(to.code) == Family::kArray) {
    return from.code == to.code;
  }
  const TypeCode a = scalar_of(from.code);
  const TypeCode b = scalar_of(to.code);
  return a == b || (is_numeric(a) && is_numeric(b));
}

// One type's properties, and which of them have found a partner.
struct ViewSide {
  explicit ViewSide(const Type& of) : type(of), properties(all_properties(of)) {
    for (const Property* property : properties) places.emplace(fold_case(property->id), size++);
    is_taken.resize(size);
  }

  Result<std::size_t> find_listed(std::string_view id) const {
    const auto found = places.find(fold_case(id));
    if (found == places.end()) {
      return invalid("type {} has no property {}", quote(type.id), quote(id));
    }
    if (is_taken[found->second]) return invalid("{} is listed twice", quote(id));
    return found->second;
  }

  const Type& type;
  std::vector<const Property*> properties;
  std::size_t size = 0;
  std::map<std::string, std::size_t> places;
  std::vector<bool> is_taken;
};

class ViewMatcher {
 public:
  ViewMatcher(const Type& source, const Type& target)
      : from_(source), to_(target), map_{&source, &target} {
    for (const Property* property : from_.properties) {
      map_.entries.push_back({.source = property, .flags = ViewMap::kRemove});
    }
  }

  Status match_listed(const StreamViewProperty& listed) {
    const std::size_t source =
        WEIR_TRY(from_.find_listed(listed.source_id).with_context("SourceId"));
    // Without a target it is dropped, rather than matched by name or place.
    from_.is_taken[source] = true;
    if (listed.target_id.empty()) return {};
    const std::size_t target = WEIR_TRY(to_.find_listed(listed.target_id).with_context("TargetId"));
    ViewMap::Entry& entry = pair(source, target);
    const Type& from = *entry.source->type;
    const Type& to = *entry.target->type;
    if (listed.view) {
      entry.inner = std::make_shared<const ViewMap>(
          WEIR_TRY(map_view(*listed.view, from, to).with_context(quote(listed.source_id))));
    } else if (!is_convertible(from, to)) {
      entry.flags = (entry.flags & ~ViewMap::kConvert) | ViewMap::kInvalid;
    }
    return {};
  }

  ViewMap match_the_rest() && {
    for (const auto& [id, source] : from_.places) {
      const auto named = to_.places.find(id);
      if (named != to_.places.end() && may_pair(source, named->second)) pair(source, named->second);
    }
    for (std::size_t place = 0; place < std::min(from_.size, to_.size); ++place) {
      if (may_pair(place, place) &&
          from_.properties[place]->type->code == to_.properties[place]->type->code) {
        pair(place, place);
      }
    }
    for (std::size_t target = 0; target < to_.size; ++target) {
      if (to_.is_taken[target]) continue;
      map_.entries.push_back({.target = to_.properties[target], .flags = ViewMap::kAdd});
    }
    return std::move(map_);
  }

 private:
  bool may_pair(std::size_t source, std::size_t target) const {
    return !from_.is_taken[source] && !to_.is_taken[target] &&
           is_convertible(*from_.properties[source]->type, *to_.properties[target]->type);
  }

  ViewMap::Entry& pair(std::size_t source, std::size_t target) {
    from_.is_taken[source] = to_.is_taken[target] = true;
    ViewMap::Entry& entry = map_.entries[source];
    entry.target = to_.properties[target];
    entry.flags = (same_name(entry.source->id, entry.target->id) ? 0 : ViewMap::kRename) |
                  (source == target ? 0 : ViewMap::kMove) |
                  (entry.source->type->code == entry.target->type->code ? 0 : ViewMap::kConvert);
    return entry;
  }

  ViewSide from_;
  ViewSide to_;
  ViewMap map_;
};

}  // namespace

Result<ViewMap> map_view(const StreamView& view, const Type& source, const Type& target) {
  if (source.code != TypeCode::kObject || target.code != TypeCode::kObject) {
    return invalid("a stream view maps one Object type to another, not {} to {}",
                   type_code_name(source.code), type_code_name(target.code));
  }
  ViewMatcher matcher(source, target);
  for (const StreamViewProperty& listed : view.properties) {
    WEIR_TRY(matcher.match_listed(listed).with_context("Properties"));
  }
  return std::move(matcher).match_the_rest();
}

void write_view_map(JsonWriter& json, const ViewMap& map) {
  json.begin_object().member("SourceTypeId", map.source->id).member("TargetTypeId", map.target->id);
  json.key("Properties").begin_array();
  for (const ViewMap::Entry& entry : map.entries) {
    json.begin_object();
    if (entry.source != nullptr) json.member("SourceId", entry.source->id);
    if (entry.target != nullptr) json.member("TargetId", entry.target->id);
    json.member("Mode", entry.flags);
    if (entry.inner) write_view_map(json.key("SdsStreamViewMap"), *entry.inner);
    json.end_object();
  }
  json.end_array().end_object();
}

Stream retyped(Stream stream, const ViewMap& map) {
  const auto new_id = [&](std::string_view id) {
    const auto entry = std::ranges::find_if(map.entries, [&](const ViewMap::Entry& one) {
      return one.source != nullptr && one.target != nullptr && same_name(one.source->id, id);
    });
    return entry == map.entries.end() ? std::string() : entry->target->id;
  };
  stream.type_id = map.target->id;
  for (std::string& index : stream.indexes) index = new_id(index);
  std::erase(stream.indexes, "");
  for (PropertyOverride& change : stream.overrides) change.property_id = new_id(change.property_id);
  std::erase_if(stream.overrides, [](const auto& change) { return change.property_id.empty(); });
  return stream;
}

}  // namespace weir
