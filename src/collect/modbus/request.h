#pragma once

#include "collect/modbus/point.h"

namespace weir::collect::modbus {

// One read, and the indexes of the points that it serves, in order of address.
struct Request {
  Span span;
  std::vector<std::uint32_t> points;
};

struct RequestLimits {
  // Both in registers, which count as 16 bits each.
  int size = kMostRegisters;
  int gap = 0;  // Of addresses that no point names, between two that do.
};

// Neighbours share a request. None splits a value, even one that is larger than the limit.
std::vector<Request> plan_requests(std::span<const Point> points, std::vector<std::uint32_t> wanted,
                                   RequestLimits limits);

// Smaller requests to try in place of one that the device refused. Empty if there are none.
std::vector<Request> split_request(std::span<const Point> points, const Request& refused,
                                   RequestLimits limits);

}  // namespace weir::collect::modbus
