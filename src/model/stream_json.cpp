#include "model/stream_json.h"

#include "model/type_json.h"

namespace weir {

Result<Stream> read_stream(const Json& json) {
  Stream stream{.id = json["Id"].text(),
                .type_id = json["TypeId"].text(),
                .name = json["Name"].text(),
                .description = json["Description"].text()};
  if (stream.type_id.empty()) json["TypeId"].fail("a stream needs the id of its type");
  for (const Json& index : json["Indexes"].items()) {
    stream.indexes.push_back(index["SdsTypePropertyId"].text());
  }
  stream.interpolation = read_interpolation(json["InterpolationMode"]);
  stream.extrapolation = read_extrapolation(json["ExtrapolationMode"]);
  for (const Json& change : json["PropertyOverrides"].items()) {
    stream.overrides.push_back({change["SdsTypePropertyId"].text(), change["Uom"].text(),
                                read_interpolation(change["InterpolationMode"])});
  }
  WEIR_TRY(json.status());
  return stream;
}

void write_stream(JsonWriter& json, const Stream& stream) {
  write_stream_members(json.begin_object(), stream);
  json.end_object();
}

void write_stream_members(JsonWriter& json, const Stream& stream, Spelling spelling) {
  json.member("Id", stream.id).member("TypeId", stream.type_id);
  json.member_or_null("Name", stream.name).member_or_null("Description", stream.description);
  json.key("Indexes").begin_array();
  for (const std::string& index : stream.indexes) {
    json.begin_object().member("SdsTypePropertyId", index).end_object();
  }
  json.end_array();
  write_mode(json, "InterpolationMode", stream.interpolation, spelling);
  write_mode(json, "ExtrapolationMode", stream.extrapolation, spelling);
  json.key("PropertyOverrides").begin_array();
  for (const PropertyOverride& change : stream.overrides) {
    json.begin_object().member("SdsTypePropertyId", change.property_id);
    write_mode(json.member_or_null("Uom", change.uom), "InterpolationMode", change.interpolation);
    json.end_object();
  }
  json.end_array();
  json.member("CreatedDate", stream.created).member("ModifiedDate", stream.modified);
}

}  // namespace weir
