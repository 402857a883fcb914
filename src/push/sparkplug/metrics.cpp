#include "push/sparkplug/metrics.h"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "model/event_writer.h"
#include "model/tag.h"

namespace weir::push::sparkplug {
namespace {

using protozero::pbf_writer;

enum PayloadField : protozero::pbf_tag_type { kPayloadTime = 1, kMetrics = 2, kSequence = 3 };
enum MetricField : protozero::pbf_tag_type {
  kName = 1,
  kMetricTime = 3,
  kDataType = 4,
  kIsHistorical = 5,
  kIsNull = 7,
  kProperties = 9,
  kIntValue = 10,
  kLongValue = 11,
  kFloatValue = 12,
  kDoubleValue = 13,
  kBooleanValue = 14,
  kStringValue = 15,
};
enum PropertyField : protozero::pbf_tag_type {
  kKeys = 1,
  kValues = 2,
  kPropertyType = 1,
  kPropertyInt = 3
};
enum DataType : std::uint32_t {
  kInt8 = 1,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat,
  kDouble,
  kBoolean,
  kString,
  kDateTime,
};
constexpr std::uint32_t kBadQuality = 0;
constexpr std::uint32_t kStaleQuality = 500;
constexpr std::string_view kRebirth = "Node Control/Rebirth";

std::uint64_t unix_milliseconds(Time time) {
  return std::chrono::floor<std::chrono::milliseconds>(time - kUnixEpoch).count();
}

// What Sparkplug has no type for is a string, of JSON if it has parts.
DataType data_type_of(const Field* value) {
  switch (value != nullptr && value->form == Field::Form::kScalar ? value->scalar
                                                                  : TypeCode::kString) {
    case TypeCode::kSByte:
      return kInt8;
    case TypeCode::kInt16:
      return kInt16;
    case TypeCode::kInt32:
      return kInt32;
    case TypeCode::kInt64:
      return kInt64;
    case TypeCode::kByte:
      return kUInt8;
    case TypeCode::kUInt16:
      return kUInt16;
    case TypeCode::kUInt32:
      return kUInt32;
    case TypeCode::kUInt64:
      return kUInt64;
    case TypeCode::kSingle:
      return kFloat;
    case TypeCode::kDouble:
      return kDouble;
    case TypeCode::kBoolean:
      return kBoolean;
    case TypeCode::kDateTime:
      return kDateTime;
    default:
      return kString;
  }
}

void add_metric_value(pbf_writer& metric, const Field& field, const RecordView& record) {
  if (field.is_null(record.rows, record.row)) return metric.add_bool(kIsNull, true);
  const DataType type = data_type_of(&field);
  if (type == kString) return metric.add_string(kStringValue, text_of(field, record));
  const std::int64_t word = field.get(record.rows, record.row).word;
  switch (type) {
    case kFloat:
      return metric.add_float(kFloatValue, float_of<float>(word));
    case kDouble:
      return metric.add_double(kDoubleValue, float_of<double>(word));
    case kBoolean:
      return metric.add_bool(kBooleanValue, word != 0);
    case kDateTime:
      return metric.add_uint64(kLongValue, unix_milliseconds(time_at(word)));
    case kInt64:
    case kUInt64:
      return metric.add_uint64(kLongValue, static_cast<std::uint64_t>(word));
    default:
      return metric.add_uint32(kIntValue, static_cast<std::uint32_t>(word));
  }
}

// Good is the default, and is left out.
void add_quality(pbf_writer& metric, std::string_view quality) {
  const bool is_bad = quality == tag::name_of(tag::Quality::kBad);
  if (!is_bad && quality != tag::name_of(tag::Quality::kUncertain)) return;
  pbf_writer properties(metric, kProperties);
  properties.add_string(kKeys, "Quality");
  pbf_writer value(properties, kValues);
  value.add_uint32(kPropertyType, kInt32);
  value.add_uint32(kPropertyInt, is_bad ? kBadQuality : kStaleQuality);
}

template <typename AddRest>
std::string one_metric(std::string_view name, Time time, AddRest add_rest) {
  std::string bytes;
  pbf_writer payload(bytes);
  pbf_writer metric(payload, kMetrics);
  metric.add_string(kName, name.data(), name.size());
  metric.add_uint64(kMetricTime, unix_milliseconds(time));
  add_rest(metric);
  metric.commit();
  return bytes;
}

}  // namespace

std::string header(Time now, std::uint8_t sequence) {
  std::string bytes;
  pbf_writer payload(bytes);
  payload.add_uint64(kPayloadTime, unix_milliseconds(now));
  payload.add_uint64(kSequence, sequence);
  return bytes;
}

std::string session_metric(std::uint8_t number, Time now) {
  return one_metric("bdSeq", now, [&](pbf_writer& metric) {
    metric.add_uint32(kDataType, kInt64);
    metric.add_uint64(kLongValue, number);
  });
}

std::string rebirth_metric(Time now) {
  return one_metric(kRebirth, now, [&](pbf_writer& metric) {
    metric.add_uint32(kDataType, kBoolean);
    metric.add_bool(kBooleanValue, false);
  });
}

std::string metric(const RecordView& record, const Roles& roles, MetricKind kind) {
  return one_metric(record.stream->id(), record.time(), [&](pbf_writer& metric) {
    if (kind == MetricKind::kBirth) metric.add_uint32(kDataType, data_type_of(roles.value));
    if (kind == MetricKind::kHistorical) metric.add_bool(kIsHistorical, true);
    if (roles.quality != nullptr) add_quality(metric, text_of(*roles.quality, record));
    if (roles.value != nullptr) return add_metric_value(metric, *roles.value, record);
    metric.add_string(kStringValue, event_json(record));
  });
}

bool asks_for_rebirth(std::string_view payload) {
  using protozero::pbf_wire_type;
  try {
    protozero::pbf_reader fields(payload.data(), payload.size());
    while (fields.next(kMetrics, pbf_wire_type::length_delimited)) {
      std::string name;
      bool value = false;
      for (protozero::pbf_reader metric = fields.get_message(); metric.next();) {
        if (metric.tag_and_type() ==
            protozero::tag_and_type(kName, pbf_wire_type::length_delimited)) {
          name = metric.get_string();
        } else if (metric.tag_and_type() ==
                   protozero::tag_and_type(kBooleanValue, pbf_wire_type::varint)) {
          value = metric.get_uint64() != 0;
        } else {
          metric.skip();
        }
      }
      if (name == kRebirth && value) return true;
    }
    return false;
  } catch (const protozero::exception&) {
    return false;
  }
}

}  // namespace weir::push::sparkplug
