#pragma once

#include <map>

#include "client/client.h"
#include "model/layout.h"

namespace weir::client {

// The layouts of a hub's streams, with each type fetched once. For one thread at a time.
class Layouts {
 public:
  explicit Layouts(Client& hub) : hub_(hub) {}

  // `stream` is an SdsStream object. The result lives as long as this.
  Result<const Layout*> of(const Json& stream);
  // For an SdsType object.
  Result<const Layout*> add(const Json& type);

 private:
  Client& hub_;
  std::map<std::string, Layout> by_type_id_;
};

}  // namespace weir::client
