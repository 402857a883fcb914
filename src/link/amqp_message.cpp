#include <proton/codec.h>

#include "base/crypto.h"
#include "base/text.h"
#include "link/amqp.h"
#include "model/json_writer.h"

namespace weir::link {
namespace {

enum AmqpSection : std::uint64_t {
  kAnnotations = 0x72,
  kProperties = 0x73,
  kData = 0x75,
  kSequence = 0x76,
  kValue = 0x77,
};

std::string_view view_of(pn_bytes_t bytes) { return {bytes.start, bytes.size}; }

bool holds_bytes(pn_data_t* data) {
  const pn_type_t type = pn_data_type(data);
  return type == PN_STRING || type == PN_SYMBOL || type == PN_BINARY;
}

Status write_amqp_value(pn_data_t* data, JsonWriter& json, std::size_t depth);

// The members of the list, array or map at the cursor, without brackets.
Status write_amqp_members(pn_data_t* data, JsonWriter& json, std::size_t depth) {
  if (depth > limits::kValueDepth)
    return invalid("the message is nested more than {} deep", limits::kValueDepth);
  const bool is_map = pn_data_type(data) == PN_MAP;
  const bool has_descriptor = pn_data_is_array_described(data);
  pn_data_enter(data);
  if (has_descriptor) pn_data_next(data);
  while (pn_data_next(data)) {
    if (is_map) {
      Buffer spelled;
      JsonWriter key(spelled);
      WEIR_TRY(write_amqp_value(data, key, depth + 1));
      json.key(holds_bytes(data) ? as_utf8(view_of(pn_data_get_bytes(data))) : spelled.str());
      if (!pn_data_next(data)) return invalid("a key of a map has no value");
    }
    WEIR_TRY(write_amqp_value(data, json, depth + 1));
  }
  pn_data_exit(data);
  return {};
}

Status write_amqp_value(pn_data_t* data, JsonWriter& json, std::size_t depth) {
  const pn_atom_t atom = pn_data_get_atom(data);
  const std::string_view bytes = view_of(pn_data_get_bytes(data));
  // clang-format off
  switch (atom.type) {
    case PN_NULL: json.null(); break;
    case PN_BOOL: json.value(atom.u.as_bool); break;
    case PN_UBYTE: json.value(atom.u.as_ubyte); break;
    case PN_BYTE: json.value(atom.u.as_byte); break;
    case PN_USHORT: json.value(atom.u.as_ushort); break;
    case PN_SHORT: json.value(atom.u.as_short); break;
    case PN_UINT: json.value(atom.u.as_uint); break;
    case PN_INT: json.value(atom.u.as_int); break;
    case PN_ULONG: json.value(atom.u.as_ulong); break;
    case PN_LONG: json.value(atom.u.as_long); break;
    case PN_FLOAT: write_json_number(json.raw_value(), atom.u.as_float); break;
    case PN_DOUBLE: write_json_number(json.raw_value(), atom.u.as_double); break;
    case PN_CHAR: json.value(as_utf8(encode_character(atom.u.as_char))); break;
    // clang-format on
    case PN_TIMESTAMP: {
      using std::chrono::milliseconds;
      const milliseconds since(atom.u.as_timestamp);
      if (since < std::chrono::ceil<milliseconds>(kMinTime - kUnixEpoch) ||
          since > std::chrono::floor<milliseconds>(kMaxTime - kUnixEpoch)) {
        return invalid("a timestamp is outside the years 1 to 9999");
      }
      json.value(Time(kUnixEpoch + since));
      break;
    }
    case PN_UUID: {
      std::string text;
      for (std::size_t i = 0; i < sizeof atom.u.as_uuid.bytes; ++i) {
        text += fmt::format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
                            static_cast<unsigned char>(atom.u.as_uuid.bytes[i]));
      }
      json.value(text);
      break;
    }
    case PN_STRING:
    case PN_SYMBOL:
    case PN_BINARY:
      // Qpid's C++ clients send text as binary unless they are told otherwise.
      json.value(is_utf8(bytes) ? std::string(bytes) : encode_base64(bytes));
      break;
    case PN_MAP:
      WEIR_TRY(write_amqp_members(data, json.begin_object(), depth));
      json.end_object();
      break;
    case PN_LIST:
    case PN_ARRAY:
    case PN_DESCRIBED:
      WEIR_TRY(write_amqp_members(data, json.begin_array(), depth));
      json.end_array();
      break;
    default:
      return invalid("the AMQP type {} is not supported", pn_type_name(atom.type));
  }
  return {};
}

// RabbitMQ gives the routing key as an annotation, qpidd as the subject, and others only an
// address.
void read_amqp_topic(pn_data_t* data, std::uint64_t section, std::string& topic) {
  constexpr int kTo = 2, kSubject = 3;
  const bool is_known = !topic.empty();
  bool is_next = false;
  pn_data_enter(data);
  for (int index = 0; !is_known && pn_data_next(data); ++index) {
    const std::string_view text = view_of(pn_data_get_bytes(data));
    const bool is_wanted = section == kProperties ? index == kTo || index == kSubject : is_next;
    if (is_wanted && !text.empty()) topic = text;
    is_next = index % 2 == 0 && text == "x-routing-key";
  }
}

Status read_amqp_sections(std::string_view bytes, Delivery& delivery) {
  thread_local const std::unique_ptr<pn_data_t, void (*)(pn_data_t*)> decoded(pn_data(0),
                                                                              pn_data_free);
  pn_data_t* const data = decoded.get();
  Buffer text;
  JsonWriter json(text);
  bool has_sequence = false;
  while (!bytes.empty()) {
    pn_data_clear(data);
    const ssize_t used = pn_data_decode(data, bytes.data(), bytes.size());
    if (used <= 0) return invalid("the message is not valid AMQP, or has over 65,000 values");
    bytes.remove_prefix(used);
    pn_data_rewind(data);
    pn_data_next(data);
    if (!pn_data_is_described(data)) return invalid("the message is not valid AMQP");
    pn_data_enter(data);
    pn_data_next(data);
    const std::uint64_t section = pn_data_get_ulong(data);
    pn_data_next(data);
    if (section == kAnnotations || section == kProperties) {
      read_amqp_topic(data, section, delivery.topic);
    } else if (section == kData || (section == kValue && holds_bytes(data))) {
      delivery.body += view_of(pn_data_get_bytes(data));
    } else if (section == kValue && !pn_data_is_null(data)) {
      WEIR_TRY(write_amqp_value(data, json, 0));
    } else if (section == kSequence) {
      if (!std::exchange(has_sequence, true)) json.begin_array();
      WEIR_TRY(write_amqp_members(data, json, 0));
    }
  }
  if (has_sequence) json.end_array();
  delivery.body += text.view();
  return {};
}

}  // namespace

Delivery decode_amqp_message(std::string_view sections) {
  Delivery delivery;
  delivery.fault = read_amqp_sections(sections, delivery);
  if (!delivery.fault.ok()) delivery.body = sections;
  return delivery;
}

}  // namespace weir::link
