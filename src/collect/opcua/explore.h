#pragma once

#include "collect/opcua/login.h"
#include "collect/source.h"

// What the commands ask of a server.
namespace weir::collect::opcua {

// The certificate that the server shows. Anyone on the way could have put another in its place.
Result<Certificate> fetch_certificate(const Login& login);

struct BrowseOptions {
  std::string root;    // A node id.
  std::string prefix;  // Goes before each tag's name.
  std::int64_t depth = 0;
};

// A tag for each variable at or under the root, named by its path, with its description and unit.
Result<std::vector<Cells>> browse(const Login& login, const Site& site,
                                  const BrowseOptions& options);

}  // namespace weir::collect::opcua
