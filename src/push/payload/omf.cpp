#include "push/payload/omf.h"

#include <set>

#include "model/event_writer.h"
#include "model/json_writer.h"
#include "model/tag.h"
#include "push/payload/formats.h"

namespace weir::push {
namespace {

// OMF's type and format. What it lacks travels as the nearest thing that reads the same JSON.
std::pair<std::string_view, std::string_view> omf_scalar(TypeCode code) {
  switch (code) {
    case TypeCode::kBoolean:
      return {"boolean", ""};
    case TypeCode::kSByte:
    case TypeCode::kByte:
    case TypeCode::kInt16:
      return {"integer", "int16"};
    case TypeCode::kUInt16:
      return {"integer", "uint16"};
    case TypeCode::kInt32:
      return {"integer", "int32"};
    case TypeCode::kUInt32:
      return {"integer", "uint32"};
    case TypeCode::kInt64:
      return {"integer", "int64"};
    case TypeCode::kUInt64:
      return {"integer", "uint64"};
    case TypeCode::kSingle:
      return {"number", "float32"};
    case TypeCode::kDouble:
    case TypeCode::kDecimal:
      return {"number", "float64"};
    case TypeCode::kDateTime:
    case TypeCode::kDateTimeOffset:
      return {"string", "date-time"};
    default:
      return {"string", ""};
  }
}

class OmfTypes {
 public:
  std::string message(const store::StoredType& type) {
    add(type.definition->id, *type.definition, type.layout->fields(), true);
    return "[" + items_.substr(1) + "]";
  }

 private:
  void add(const std::string& id, const Type& type, const std::vector<Field>& fields,
           bool is_root) {
    if (!added_.insert(id).second) return;
    Buffer item;
    JsonWriter json(item);
    json.begin_object().member("id", id).member("type", "object");
    if (is_root) json.member("classification", "dynamic");
    if (!type.name.empty()) json.member("name", type.name);
    if (!type.description.empty()) json.member("description", type.description);

    // The order of the keys among the members is their order in a compound key.
    std::vector<const Field*> ordered;
    ordered.reserve(fields.size());
    for (const Field& field : fields) ordered.push_back(&field);
    std::ranges::stable_sort(
        ordered, {}, [](const Field* field) { return static_cast<unsigned>(field->key_part); });
    const std::vector<const Property*> properties = all_properties(type);
    json.key("properties").begin_object();
    for (const Field* field : ordered) {
      describe(json.key(field->id).begin_object(), *field, id + "." + field->id);
      if (is_root && field->is_key()) json.member("isindex", true);
      const auto property = std::ranges::find(properties, field->id, &Property::id);
      if (property != properties.end() && !(*property)->uom.empty())
        json.member("uom", (*property)->uom);
      json.end_object();
    }
    json.end_object().end_object();
    items_ += "," + item.str();
  }

  // `place` names an object type that has no id of its own.
  void describe(JsonWriter& json, const Field& field, const std::string& place) {
    if (field.form == Field::Form::kObject) {
      const std::string& id = field.type->id.empty() ? place : field.type->id;
      add(id, *field.type, field.members, false);
      json.member("reftypeid", id);
    } else if (field.form == Field::Form::kScalar) {
      const auto [type, format] = omf_scalar(field.scalar);
      if (field.presence_column == Field::kNone || (type == "string" && format.empty())) {
        json.member("type", type);
      } else {
        json.key("type").begin_array().value(type).value("null").end_array();
      }
      if (!format.empty()) json.member("format", format);
    } else {
      const bool is_list = field.form == Field::Form::kList;
      json.member("type", is_list ? "array" : "object");
      if (!is_list) json.member("format", "dictionary");
      json.key(is_list ? "items" : "additionalProperties").begin_object();
      field.element ? describe(json, field.element->field, place)
                    : void(json.member("type", "string"));
      json.end_object();
    }
  }

  std::set<std::string> added_;
  std::string items_;
};

// A message has one action: it stores values, deletes values, or deletes one container.
class OmfPayload final : public Payload {
 public:
  std::size_t write(const Offer& offer, Buffer& out) override {
    const RecordView first = offer.parcel[offer.begin];
    if (first.deletes_stream) {
      out.append(omf_container_message({&first.stream, 1}));
      return offer.begin + 1;
    }
    const bool removes = is_removal(first.operation);
    const store::StoredStream* open = nullptr;
    Offer alike = offer;
    for (alike.end = offer.begin + 1; alike.end < offer.end; ++alike.end) {
      const Record& next = offer.parcel.records[alike.end];
      if (next.deletes_stream || is_removal(next.operation) != removes) break;
    }
    return write_list(alike, {"[", "", "]}]"}, out, [&](const RecordView& record) {
      if (record.stream.get() == open) {
        out.append(',');
      } else {
        out.append(open == nullptr ? R"({"containerid":)" : R"(]},{"containerid":)");
        write_json_string(out, record.stream->id());
        out.append(R"(,"values":[)");
        open = record.stream.get();
      }
      events_.write_event(out, record.stream->layout(), record.rows, record.row);
    });
  }

 private:
  EventWriter events_;
};

}  // namespace

std::string omf_type_message(const store::StoredType& type) { return OmfTypes().message(type); }

std::string omf_container_message(std::span<const store::StreamHandle> streams) {
  Buffer out;
  JsonWriter json(out);
  json.begin_array();
  for (const store::StreamHandle& handle : streams) {
    const Stream& stream = handle->definition;
    json.begin_object().member("id", stream.id).member("typeid", stream.type_id);
    if (!stream.name.empty()) json.member("name", stream.name);
    if (!stream.description.empty()) json.member("description", stream.description);
    json.key("tags").begin_array();
    for (const std::string& each : stream.tags) json.value(each);
    json.end_array().key("metadata").begin_object();
    for (const auto& [key, value] : stream.metadata) {
      if (!tag::is_reserved_key(key) || key == tag::kUnitKey) json.member(key, value);
    }
    json.end_object().end_object();
  }
  json.end_array();
  return out.str();
}

Format omf_format() {
  return {"omf", "application/json",
          [](const PayloadOptions& /*options*/) -> std::unique_ptr<Payload> {
            return std::make_unique<OmfPayload>();
          },
          [](const RecordView& record) {
            return record.operation != Operation::kRemoveWindow || record.deletes_stream;
          }};
}

}  // namespace weir::push
