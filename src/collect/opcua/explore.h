#pragma once

#include "collect/opcua/login.h"
#include "collect/source.h"

// What the commands and the console ask of a server.
namespace weir::collect::opcua {

// The certificate that the server shows. Anyone on the way could have put another in its place.
Result<Certificate> fetch_certificate(const Login& login);
// Against its SHA-1 or SHA-256, with or without colons and spaces.
Status check_fingerprint(const Certificate& certificate, std::string expected);

struct BrowseOptions {
  std::string root;    // A node id.
  std::string prefix;  // Goes before each tag's name.
  std::int64_t depth = 64;
};

// A tag for each variable at or under the root, named by its path, with its description and unit.
Result<std::vector<Cells>> browse(const Login& login, const Site& site,
                                  const BrowseOptions& options);

struct ChildNode {
  Cells tag;  // Named by the node alone.
  bool is_variable = false;
};
// The objects and variables directly under a node.
Result<std::vector<ChildNode>> children_of(const Login& login, const Site& site,
                                           std::string_view node);

}  // namespace weir::collect::opcua
