#pragma once

#include <open62541/types.h>
#include <open62541/types_generated.h>

#include <span>
#include <string_view>
#include <utility>

// What makes open62541's C values usable from C++.
namespace weir::collect::opcua {

template <typename T>
inline constexpr int kTypeIndex = -1;

#define WEIR_UA_TYPE(Name, NAME) \
  template <>                    \
  inline constexpr int kTypeIndex<UA_##Name> = UA_TYPES_##NAME;
#define WEIR_UA_SERVICE(Name, NAME)          \
  WEIR_UA_TYPE(Name##Request, NAME##REQUEST) \
  WEIR_UA_TYPE(Name##Response, NAME##RESPONSE)

WEIR_UA_TYPE(String, STRING)
WEIR_UA_TYPE(NodeId, NODEID)
WEIR_UA_TYPE(LocalizedText, LOCALIZEDTEXT)
WEIR_UA_TYPE(EUInformation, EUINFORMATION)
WEIR_UA_TYPE(EndpointDescription, ENDPOINTDESCRIPTION)
WEIR_UA_TYPE(DataChangeNotification, DATACHANGENOTIFICATION)
WEIR_UA_TYPE(StatusChangeNotification, STATUSCHANGENOTIFICATION)
// These are all the services that Weir calls. None changes a device.
WEIR_UA_SERVICE(GetEndpoints, GETENDPOINTS)
WEIR_UA_SERVICE(Read, READ)
WEIR_UA_SERVICE(Browse, BROWSE)
WEIR_UA_SERVICE(BrowseNext, BROWSENEXT)
WEIR_UA_SERVICE(CreateSubscription, CREATESUBSCRIPTION)
WEIR_UA_SERVICE(CreateMonitoredItems, CREATEMONITOREDITEMS)
WEIR_UA_SERVICE(DeleteMonitoredItems, DELETEMONITOREDITEMS)
WEIR_UA_SERVICE(Publish, PUBLISH)
WEIR_UA_SERVICE(Republish, REPUBLISH)

#undef WEIR_UA_SERVICE
#undef WEIR_UA_TYPE

template <typename T>
const UA_DataType* type_of() {
  static_assert(kTypeIndex<T> >= 0);
  return &UA_TYPES[kTypeIndex<T>];
}

// A value along with all that it points to. A plain C value here only borrows.
template <typename T>
class Owned {
 public:
  Owned() = default;
  static Owned take(T& value) {
    Owned owned;
    owned.value_ = std::exchange(value, {});
    return owned;
  }
  static Owned copy(const T& value) {
    Owned owned;
    UA_copy(&value, &owned.value_, type_of<T>());
    return owned;
  }
  Owned(Owned&& other) noexcept : value_(std::exchange(other.value_, {})) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Owned() { UA_clear(&value_, type_of<T>()); }

  T& operator*() { return value_; }
  const T& operator*() const { return value_; }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }

 private:
  T value_{};
};

inline std::string_view view_of(const UA_String& text) {
  if (text.length == 0) return {};
  return {reinterpret_cast<const char*>(text.data), text.length};
}

inline UA_String borrow(std::string_view text) {
  return {text.size(), reinterpret_cast<UA_Byte*>(const_cast<char*>(text.data()))};
}

inline UA_NodeId standard_node(UA_UInt32 number) { return UA_NODEID_NUMERIC(0, number); }

inline bool is_bad(UA_StatusCode code) { return UA_StatusCode_isBad(code); }

// The service's own result; bad too unless the reply has one result for each of `count` nodes.
template <typename Response>
UA_StatusCode result_of(const Response& reply, std::size_t count) {
  const UA_StatusCode result = reply.responseHeader.serviceResult;
  return is_bad(result) || reply.resultsSize == count ? result : UA_STATUSCODE_BADUNKNOWNRESPONSE;
}

// Null unless it holds one value of that type.
template <typename T>
const T* scalar_in(const UA_Variant& variant) {
  return UA_Variant_hasScalarType(&variant, type_of<T>()) ? static_cast<T*>(variant.data) : nullptr;
}
template <typename T>
const T* body_of(const UA_ExtensionObject& object) {
  const bool fits =
      object.encoding >= UA_EXTENSIONOBJECT_DECODED && object.content.decoded.type == type_of<T>();
  return fits ? static_cast<T*>(object.content.decoded.data) : nullptr;
}

}  // namespace weir::collect::opcua
