#pragma once

#include "push/roles.h"

// Sparkplug's Payload message. Each function gives fields of it, which may be joined in any order.
namespace weir::push::sparkplug {

// The payload's own time and sequence number.
std::string header(Time now, std::uint8_t sequence);
std::string session_metric(std::uint8_t number, Time now);
std::string rebirth_metric(Time now);

enum class MetricKind { kBirth, kCurrent, kHistorical };
std::string metric(const RecordView& record, const Roles& roles, MetricKind kind);

// Whether a command asks for the births again. False if it is malformed.
bool asks_for_rebirth(std::string_view payload);

}  // namespace weir::push::sparkplug
