#include "model/stream_view.h"

#include "base/limits.h"
#include "base/text.h"

namespace weir {
namespace {

StreamView read_nested_view(const Json& json, std::size_t depth) {
  StreamView view{json["Id"].text(), json["Name"].text(), json["Description"].text(),
                  json["SourceTypeId"].text(), json["TargetTypeId"].text()};
  if (depth > limits::kTypeDepth) {
    json.fail(fmt::format("views are nested more than {} deep", limits::kTypeDepth));
    return view;
  }
  for (const Json& property : json["Properties"].items()) {
    const Json inner = property["SdsStreamView"];
    view.properties.push_back(
        {property["SourceId"].text(), property["TargetId"].text(),
         inner.present() ? std::make_shared<const StreamView>(read_nested_view(inner, depth + 1))
                         : nullptr});
  }
  return view;
}

}  // namespace

bool same_definition(const StreamView& a, const StreamView& b) {
  const auto same_pair = [](const StreamViewProperty& x, const StreamViewProperty& y) {
    return same_name(x.source_id, y.source_id) && same_name(x.target_id, y.target_id) &&
           (x.view && y.view ? same_definition(*x.view, *y.view) : x.view == y.view);
  };
  return same_name(a.id, b.id) && a.name == b.name && a.description == b.description &&
         same_name(a.source_type_id, b.source_type_id) &&
         same_name(a.target_type_id, b.target_type_id) &&
         std::ranges::equal(a.properties, b.properties, same_pair);
}

bool refers_to(const StreamView& view, std::string_view type_id) {
  return same_name(view.source_type_id, type_id) || same_name(view.target_type_id, type_id) ||
         std::ranges::any_of(view.properties, [&](auto& each) {
           return each.view && refers_to(*each.view, type_id);
         });
}

Result<StreamView> read_view(const Json& json) {
  StreamView view = read_nested_view(json, 0);
  if (view.source_type_id.empty()) json["SourceTypeId"].fail("a view needs the id of a type");
  if (view.target_type_id.empty()) json["TargetTypeId"].fail("a view needs the id of a type");
  WEIR_TRY(json.status());
  return view;
}

void write_view(JsonWriter& json, const StreamView& view) {
  json.begin_object().member_or_null("Id", view.id).member_or_null("Name", view.name);
  json.member_or_null("Description", view.description);
  json.member_or_null("SourceTypeId", view.source_type_id)
      .member_or_null("TargetTypeId", view.target_type_id);
  json.key("Properties").begin_array();
  for (const StreamViewProperty& property : view.properties) {
    json.begin_object()
        .member_or_null("SourceId", property.source_id)
        .member_or_null("TargetId", property.target_id);
    if (property.view) write_view(json.key("SdsStreamView"), *property.view);
    json.end_object();
  }
  json.end_array()
      .member("CreatedDate", view.created)
      .member("ModifiedDate", view.modified)
      .end_object();
}

}  // namespace weir
