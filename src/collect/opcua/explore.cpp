#include "collect/opcua/explore.h"

#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "collect/opcua/data_value.h"
#include "collect/opcua/endpoint.h"
#include "collect/opcua/session.h"

namespace weir::collect::opcua {
namespace {

constexpr std::size_t kMostBrowsedNodes = 1'000'000;

struct Found {
  Owned<UA_NodeId> id;
  std::string path;
  bool is_variable = false;
  std::optional<Owned<UA_NodeId>> unit_property;
};

// Walks the tree a level at a time, since one call can browse many nodes.
class Walk {
 public:
  Walk(Session& session, Found root) : session_(session) {
    seen_.insert(format_node(*root.id, {}));
    nodes.push_back(std::move(root));
  }

  Status descend(std::int64_t depth) {
    for (std::size_t first = 0; depth > 0 && first < nodes.size(); --depth) {
      const std::size_t end = nodes.size();
      WEIR_TRY(session_.in_batches(end - first, session_.limits().browse, [&](auto at, auto count) {
        return browse_some(first + at, count);
      }));
      first = end;
    }
    return {};
  }

  std::deque<Found> nodes;

 private:
  Result<UA_StatusCode> browse_some(std::size_t first, std::size_t count) {
    std::vector<UA_BrowseDescription> wanted;
    for (std::size_t i = first; i < first + count; ++i) {
      wanted.push_back({.nodeId = *nodes[i].id,
                        .browseDirection = UA_BROWSEDIRECTION_FORWARD,
                        .referenceTypeId = standard_node(UA_NS0ID_HIERARCHICALREFERENCES),
                        .includeSubtypes = true,
                        .nodeClassMask = UA_NODECLASS_OBJECT | UA_NODECLASS_VARIABLE,
                        .resultMask = UA_BROWSERESULTMASK_ALL});
    }
    const auto reply = WEIR_TRY(session_.channel().call<UA_BrowseResponse>(
        UA_BrowseRequest{.nodesToBrowseSize = count, .nodesToBrowse = wanted.data()}, {}));
    const UA_StatusCode result = result_of(*reply, count);
    if (is_bad(result)) return result;
    std::vector<std::size_t> put_off;
    for (std::size_t i = 0; i < count; ++i) {
      if (reply->results[i].statusCode == UA_STATUSCODE_BADNOCONTINUATIONPOINTS && count > 1) {
        put_off.push_back(first + i);
      } else {
        WEIR_TRY(add_children(first + i, reply->results[i]));
      }
    }
    for (const std::size_t index : put_off) {
      if (const UA_StatusCode alone = WEIR_TRY(browse_some(index, 1)); is_bad(alone)) return alone;
    }
    return result;
  }

  Status add_children(std::size_t parent, const UA_BrowseResult& first_page) {
    Owned<UA_BrowseNextResponse> more;
    for (const UA_BrowseResult* page = &first_page;; page = more->results) {
      // A branch that this user may not see is no reason to give up the others.
      if (page->statusCode == UA_STATUSCODE_BADUSERACCESSDENIED && parent > 0) return {};
      if (is_bad(page->statusCode)) {
        return invalid("cannot browse {}: {}",
                       format_node(*nodes[parent].id, session_.namespaces()),
                       status_text(page->statusCode));
      }
      for (const auto& child : std::span(page->references, page->referencesSize))
        add(parent, child);
      if (nodes.size() > kMostBrowsedNodes) {
        return error(Code::kTooLarge, "there are more than {} nodes; start further down the tree",
                     kMostBrowsedNodes);
      }
      UA_ByteString point = page->continuationPoint;
      if (point.length == 0) return {};
      more = WEIR_TRY(session_.channel().call<UA_BrowseNextResponse>(
          UA_BrowseNextRequest{.continuationPointsSize = 1, .continuationPoints = &point}, {}));
      const UA_StatusCode result = result_of(*more, 1);
      if (is_bad(result)) return session_.channel().drop("browse", result);
    }
  }

  void add(std::size_t parent, const UA_ReferenceDescription& child) {
    const auto is = [](const UA_NodeId& id, UA_UInt32 number) {
      const UA_NodeId standard = standard_node(number);
      return UA_NodeId_equal(&id, &standard);
    };
    const UA_NodeId& id = child.nodeId.nodeId;
    const std::string_view name = view_of(child.browseName.name);
    if (!UA_ExpandedNodeId_isLocal(&child.nodeId)) return;
    if (is(child.referenceTypeId, UA_NS0ID_HASPROPERTY) && nodes[parent].is_variable) {
      if (name == "EngineeringUnits") nodes[parent].unit_property = Owned<UA_NodeId>::copy(id);
      return;
    }
    // The standard's own nodes under Objects describe the server, not the plant.
    if (id.namespaceIndex == 0 && is(*nodes[parent].id, UA_NS0ID_OBJECTSFOLDER)) return;
    if (!seen_.insert(format_node(id, {})).second) return;
    const std::string& above = nodes[parent].path;
    nodes.push_back({Owned<UA_NodeId>::copy(id),
                     fmt::format("{}{}{}", above, above.empty() ? "" : ".", as_utf8(name)),
                     child.nodeClass == UA_NODECLASS_VARIABLE});
  }

  Session& session_;
  std::set<std::string> seen_;
};

// A valid stream id that is not in `taken`.
std::string tag_name_for(std::string path, std::set<std::string>& taken) {
  constexpr std::size_t kRoomForNumber = 10;
  std::ranges::replace_if(path, [](unsigned char c) { return c == '/' || c < ' '; }, '_');
  const std::string stem(trim(utf8_prefix(path, limits::kIdCharacters - kRoomForNumber)));
  std::string name = stem.empty() ? "_" : stem;
  for (std::size_t number = taken.size(); !taken.insert(fold_case(name)).second; ++number) {
    name = fmt::format("{}_{}", stem, number);
  }
  return name;
}

Result<Found> describe_root(Session& session, const NodeName& name) {
  Found root{Owned<UA_NodeId>::copy(WEIR_TRY(name.resolve(session.namespaces())))};
  // Only a variable has an access level.
  std::array wanted{attribute_of(*root.id, UA_ATTRIBUTEID_ACCESSLEVEL),
                    attribute_of(*root.id, UA_ATTRIBUTEID_DISPLAYNAME)};
  WEIR_TRY(session.read(wanted, {}, [&](std::size_t index, const UA_DataValue& value) {
    if (index == 0) root.is_variable = !is_bad(value.status);
    const auto* label = scalar_in<UA_LocalizedText>(value.value);
    if (label != nullptr && root.is_variable) root.path = as_utf8(view_of(label->text));
  }));
  return root;
}

Result<std::vector<Cells>> describe_nodes(Session& session, const std::deque<Found>& nodes,
                                          const std::string& prefix) {
  std::vector<Cells> tags;
  std::set<std::string> taken;
  std::vector<UA_ReadValueId> wanted;
  std::vector<std::size_t> owners;
  for (const Found& node : nodes) {
    wanted.push_back(attribute_of(*node.id, UA_ATTRIBUTEID_DESCRIPTION));
    if (node.unit_property) wanted.push_back(attribute_of(**node.unit_property));
    owners.resize(wanted.size(), tags.size());
    tags.push_back({{"name", tag_name_for(prefix + node.path, taken)},
                    {"node", format_node(*node.id, session.namespaces())}});
  }
  WEIR_TRY(session.read(wanted, {}, [&](std::size_t index, const UA_DataValue& value) {
    Cells& tag = tags[owners[index]];
    if (const auto* description = scalar_in<UA_LocalizedText>(value.value)) {
      tag["description"] = as_utf8(view_of(description->text));
    } else if (const auto* unit = scalar_in<UA_EUInformation>(value.value)) {
      tag["unit"] = as_utf8(view_of(unit->displayName.text));
    }
  }));
  return tags;
}

}  // namespace

Status check_fingerprint(const Certificate& certificate, std::string expected) {
  std::erase_if(expected, [](char c) { return c == ':' || c == ' '; });
  if (same_word(expected, certificate.fingerprint()) || same_word(expected, certificate.sha256()))
    return {};
  return invalid("that is not the fingerprint you gave, so it was not trusted");
}

Result<Certificate> fetch_certificate(const Login& login) {
  const auto offers = WEIR_TRY(discover(login, {}));
  for (const auto& endpoint : std::span(offers->endpoints, offers->endpointsSize)) {
    if (endpoint.securityMode == UA_MESSAGESECURITYMODE_NONE) continue;
    return Certificate::parse(view_of(endpoint.serverCertificate))
        .with_context("the certificate of " + login.url);
  }
  return invalid(R"({} offers only security = "none", which uses no certificate)", login.url);
}

Result<std::vector<Cells>> browse(const Login& login, const Site& site,
                                  const BrowseOptions& options) {
  const NodeName root = WEIR_TRY(NodeName::parse(options.root));
  Session session(login);
  WEIR_TRY(session.connect(site, {}));
  Walk walk(session, WEIR_TRY(describe_root(session, root)));
  WEIR_TRY(walk.descend(options.depth));
  std::erase_if(walk.nodes, [](const Found& node) { return !node.is_variable; });
  std::ranges::stable_sort(walk.nodes, {}, &Found::path);

  return describe_nodes(session, walk.nodes, options.prefix);
}

Result<std::vector<ChildNode>> children_of(const Login& login, const Site& site,
                                           std::string_view node) {
  const NodeName parent = WEIR_TRY(NodeName::parse(node));
  Session session(login);
  WEIR_TRY(session.connect(site, {}));
  Found root = WEIR_TRY(describe_root(session, parent));
  root.path.clear();
  Walk walk(session, std::move(root));
  WEIR_TRY(walk.descend(1));
  walk.nodes.pop_front();
  std::ranges::stable_sort(walk.nodes, {}, &Found::path);
  std::vector<ChildNode> children;
  for (Cells& tag : WEIR_TRY(describe_nodes(session, walk.nodes, "")))
    children.push_back({std::move(tag), walk.nodes[children.size()].is_variable});
  return children;
}

}  // namespace weir::collect::opcua
