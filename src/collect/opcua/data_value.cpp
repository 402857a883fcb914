#include "collect/opcua/data_value.h"

#include "base/text.h"

namespace weir::collect::opcua {
namespace {

constexpr UA_StatusCode kCodeBits = 0xFFFF'0000;

Time time_of(UA_DateTime since_1601) {
  constexpr std::int64_t kOrigin = ticks_of(kUnixEpoch) - UA_DATETIME_UNIX_EPOCH;
  return time_at(kOrigin + std::clamp<std::int64_t>(since_1601, 0, ticks_of(kMaxTime) - kOrigin));
}

TypeCode stored_type(const UA_DataType& type) {
  if (type.typeKind == UA_DATATYPEKIND_BOOLEAN) return TypeCode::kBoolean;
  if (type.typeKind == UA_DATATYPEKIND_INT64) return TypeCode::kInt64;
  if (type.typeKind == UA_DATATYPEKIND_UINT64) return TypeCode::kUInt64;
  if (type.typeKind == UA_DATATYPEKIND_DATETIME) return TypeCode::kDateTime;
  const bool is_number =
      type.typeKind <= UA_DATATYPEKIND_DOUBLE || type.typeKind == UA_DATATYPEKIND_ENUM;
  return is_number ? TypeCode::kDouble : TypeCode::kString;
}

template <typename T>
const T& item_as(const void* item) {
  return *static_cast<const T*>(item);
}

template <typename Integer>
std::int64_t double_word(const void* item) {
  return word_of(static_cast<double>(item_as<Integer>(item)));
}

std::int64_t word_from(const UA_DataType& type, const void* item) {
  switch (type.typeKind) {
    case UA_DATATYPEKIND_BOOLEAN:
      return item_as<UA_Boolean>(item) ? 1 : 0;
    case UA_DATATYPEKIND_SBYTE:
      return double_word<UA_SByte>(item);
    case UA_DATATYPEKIND_BYTE:
      return double_word<UA_Byte>(item);
    case UA_DATATYPEKIND_INT16:
      return double_word<UA_Int16>(item);
    case UA_DATATYPEKIND_UINT16:
      return double_word<UA_UInt16>(item);
    case UA_DATATYPEKIND_INT32:
    case UA_DATATYPEKIND_ENUM:
      return double_word<UA_Int32>(item);
    case UA_DATATYPEKIND_UINT32:
      return double_word<UA_UInt32>(item);
    case UA_DATATYPEKIND_FLOAT:
      return word_of(widen(item_as<UA_Float>(item)));
    case UA_DATATYPEKIND_DOUBLE:
      return word_of(item_as<UA_Double>(item));
    case UA_DATATYPEKIND_DATETIME:
      return ticks_of(time_of(item_as<UA_DateTime>(item)));
    default:
      return item_as<UA_Int64>(item);
  }
}

Result<std::string> text_from(const UA_DataType& type, const void* item,
                              const Namespaces& namespaces) {
  Owned<UA_String> printed;
  UA_StatusCode outcome = UA_STATUSCODE_GOOD;
  switch (type.typeKind) {
    case UA_DATATYPEKIND_STRING:
    case UA_DATATYPEKIND_XMLELEMENT:
      return as_utf8(view_of(item_as<UA_String>(item)));
    case UA_DATATYPEKIND_LOCALIZEDTEXT:
      return as_utf8(view_of(item_as<UA_LocalizedText>(item).text));
    case UA_DATATYPEKIND_QUALIFIEDNAME: {
      const auto& [index, name] = item_as<UA_QualifiedName>(item);
      return fmt::format("{}:{}", index, as_utf8(view_of(name)));
    }
    case UA_DATATYPEKIND_STATUSCODE:
      return status_text(item_as<UA_StatusCode>(item));
    case UA_DATATYPEKIND_NODEID:
      return format_node(item_as<UA_NodeId>(item), namespaces);
    case UA_DATATYPEKIND_EXPANDEDNODEID:
      outcome = UA_ExpandedNodeId_print(&item_as<UA_ExpandedNodeId>(item), &*printed);
      break;
    case UA_DATATYPEKIND_GUID:
      outcome = UA_Guid_print(&item_as<UA_Guid>(item), &*printed);
      break;
    case UA_DATATYPEKIND_BYTESTRING:
      outcome = UA_ByteString_toBase64(&item_as<UA_ByteString>(item), &*printed);
      break;
    default:
      const UA_EncodeJsonOptions options{.useReversible = true, .stringNodeIds = true};
      outcome = UA_encodeJson(item, &type, &*printed, &options);
  }
  if (is_bad(outcome)) return invalid("its {} cannot be written as text", type.typeName);
  return as_utf8(view_of(*printed));
}

Status read_item(const UA_DataType& type, const void* item, const Namespaces& namespaces,
                 Scalar& out) {
  if (stored_type(type) == TypeCode::kString) {
    out.text = WEIR_TRY(text_from(type, item, namespaces));
  } else {
    out.word = word_from(type, item);
  }
  return {};
}

Result<TypeCode> read_variant(const UA_Variant& variant, const Namespaces& namespaces,
                              Scalar& out) {
  if (variant.type == nullptr) return invalid("the server gives no value");
  const UA_DataType& type = *variant.type;
  if (UA_Variant_isScalar(&variant)) {
    WEIR_TRY(read_item(type, variant.data, namespaces, out));
    return stored_type(type);
  }
  if (variant.arrayDimensionsSize > 1) {
    return invalid("its value has {} dimensions, and a tag holds at most one",
                   variant.arrayDimensionsSize);
  }
  Buffer json;
  json.append('[');
  Scalar item;
  for (std::size_t i = 0; i < variant.arrayLength; ++i) {
    WEIR_TRY(
        read_item(type, static_cast<char*>(variant.data) + i * type.memSize, namespaces, item));
    if (i > 0) json.append(',');
    write_scalar_json(json, stored_type(type), item);
  }
  json.append(']');
  out.text = json.view();
  return in_family(Family::kArray, stored_type(type));
}

}  // namespace

std::string status_text(UA_StatusCode code) {
  const std::string_view name = UA_StatusCode_name(code & kCodeBits);
  return name.starts_with("Unknown") ? fmt::format("status 0x{:08X}", code & kCodeBits)
                                     : std::string(name);
}

Reading to_reading(std::uint32_t tag, const UA_DataValue& value, const Namespaces& namespaces) {
  Reading reading{.tag = tag};
  if (value.sourceTimestamp > 0) {
    reading.source_time = time_of(value.sourceTimestamp);
  } else if (value.serverTimestamp > 0) {
    reading.source_time = time_of(value.serverTimestamp);
  }
  if (!UA_StatusCode_isGood(value.status)) {
    reading.quality = is_bad(value.status) ? tag::Quality::kBad : tag::Quality::kUncertain;
    reading.reason = status_text(value.status);
    if (is_bad(value.status)) return reading;
  }
  if (const Result<TypeCode> type = read_variant(value.value, namespaces, reading.value);
      type.ok()) {
    reading.type = *type;
  } else {
    reading.quality = tag::Quality::kBad;
    if (reading.reason.empty()) reading.reason = type.status().message();
  }
  return reading;
}

}  // namespace weir::collect::opcua
