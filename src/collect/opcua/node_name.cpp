#include "collect/opcua/node_name.h"

#include <boost/algorithm/string/replace.hpp>

#include "base/numbers.h"
#include "base/text.h"

namespace weir::collect::opcua {

Result<NodeName> NodeName::parse(std::string_view text) {
  NodeName name;
  std::string_view rest = text.substr(std::min(text.find_first_not_of(' '), text.size()));
  std::optional<std::uint16_t> index = 0;
  if (const std::size_t end = rest.find(';'); end != rest.npos && rest.starts_with("ns")) {
    const std::string_view space = rest.substr(0, end);
    rest.remove_prefix(end + 1);
    if (space.starts_with("nsu=") && space.size() > 4) {
      name.uri_ = space.substr(4);
      boost::ireplace_all(name.uri_, "%3B", ";");
      boost::replace_all(name.uri_, "%25", "%");
    } else {
      index =
          space.starts_with("ns=") ? parse_integer<std::uint16_t>(space.substr(3)) : std::nullopt;
    }
  }
  // The library would wrap a number that is too large, and so name another node.
  const bool is_whole = rest.size() > 2 && rest[1] == '=' &&
                        (rest[0] != 'i' || parse_integer<std::uint32_t>(rest.substr(2)));
  if (!index || !is_whole || is_bad(UA_NodeId_parse(&*name.id_, borrow(rest)))) {
    return invalid("{} is not a node id such as nsu=urn:plant;s=Pump1.Flow or ns=2;i=7",
                   quote(text));
  }
  name.id_->namespaceIndex = *index;
  return name;
}

Result<UA_NodeId> NodeName::resolve(const Namespaces& namespaces) const {
  UA_NodeId id = *id_;
  if (uri_.empty()) return id;
  const auto found = std::ranges::find(namespaces, uri_);
  if (found == namespaces.end()) {
    return error(Code::kNotFound, "the server has no namespace {}", quote(uri_));
  }
  id.namespaceIndex = static_cast<UA_UInt16>(found - namespaces.begin());
  return id;
}

std::string format_node(const UA_NodeId& id, const Namespaces& namespaces) {
  UA_NodeId rest = id;
  std::string prefix;
  if (id.namespaceIndex > 0 && id.namespaceIndex < namespaces.size()) {
    std::string uri = namespaces[std::exchange(rest.namespaceIndex, 0)];
    boost::replace_all(uri, "%", "%25");
    boost::replace_all(uri, ";", "%3B");
    prefix = fmt::format("nsu={};", uri);
  }
  Owned<UA_String> printed;
  UA_NodeId_print(&rest, &*printed);
  return as_utf8(prefix.append(view_of(*printed)));
}

}  // namespace weir::collect::opcua
