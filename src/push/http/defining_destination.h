#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "push/destination.h"

namespace weir::push {

// A destination that must be told of a stream before its records. It sends one message at a time,
// tells each definition once, and tells them again if the peer has forgotten.
class DefiningDestination : public Destination {
 public:
  Receipt send(const Shipment& shipment, const std::stop_token& stop) final;
  Status announce(std::span<const store::StreamHandle> streams, const std::stop_token& stop) final;

 protected:
  // kInvalid or kTooLarge if some part is to blame.
  virtual Receipt define(std::span<const store::StreamHandle> streams,
                         const std::stop_token& stop) = 0;
  // kNotFound if the peer lacks a definition.
  virtual Receipt send_data(const Shipment& shipment, const std::stop_token& stop) = 0;

 private:
  // Goes on past the streams that are refused, and then fails with kInvalid.
  Receipt define_all(std::span<const store::StreamHandle> streams, const std::stop_token& stop);
  bool is_told(const store::StreamHandle& stream) const;

  boost::unordered_flat_map<std::uint32_t, store::StreamHandle> told_;
};

}  // namespace weir::push
