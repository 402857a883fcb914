#include "api/routes.h"
#include "api/sds/list.h"
#include "base/text.h"
#include "link/http.h"
#include "model/stream_json.h"

namespace weir::api {
namespace {

using access::Community;
using store::StoredStream;

access::Communities& communities_of(Call& call) { return call.hub.directory().communities; }

void write_community(JsonWriter& json, const Community& community) {
  json.begin_object()
      .member("Id", community.id)
      .member("Name", community.name)
      .member("DisplayName", community.name);
  json.member_or_null("Description", community.description)
      .member("MemberRoleId", community.member_role);
  json.member("DateCreated", community.created)
      .key("PreferredRegionId")
      .null()
      .key("Tenants")
      .begin_array();
  for (const std::string& tenant : community.tenants) {
    json.begin_object().member("Id", tenant).member("Name", tenant).member("Status", "Active");
    json.member("IsOwner", tenant == community.tenants.front()).end_object();
  }
  json.end_array()
      .key("CommunityRoles")
      .begin_array()
      .begin_object()
      .member("Id", community.member_role);
  json.member("Name", community.name + " member")
      .member("CommunityId", community.id)
      .end_object()
      .end_array()
      .end_object();
}

Status reply_with_community(Call& call, const Result<Community>& community, int status = 200) {
  WEIR_TRY(community.status());
  JsonWriter json = call.reply(status);
  write_community(json, *community);
  return {};
}

Status list_communities(Call& call) {
  std::vector<Community> communities = communities_of(call).list(call.principal);
  if (!call.arguments.empty()) {
    const std::string tenant = WEIR_TRY(call.tenant_in_path());
    std::erase_if(communities, [&](const Community& each) { return !each.includes(tenant); });
  }
  return call.reply_with_page(communities, write_community);
}

Status get_community(Call& call) {
  return reply_with_community(call,
                              communities_of(call).find(call.principal, call.arguments.back()));
}

Status create_community(Call& call) {
  const std::string tenant =
      call.arguments.empty() ? call.principal.tenant : WEIR_TRY(call.tenant_in_path());
  const Json body = WEIR_TRY(call.json_body());
  const std::string name = body["Name"].text();
  const std::string description = body["Description"].text();
  WEIR_TRY(body.status());
  return reply_with_community(
      call, communities_of(call).create(call.principal, tenant, name, description), 201);
}

Status rename_community(Call& call) {
  const Json body = WEIR_TRY(call.json_body());
  const std::string name = body["Name"].text();
  const std::string description = body["Description"].text();
  WEIR_TRY(body.status());
  return reply_with_community(
      call, communities_of(call).rename(call.principal, call.arguments[0], name, description));
}

Status delete_community(Call& call) {
  WEIR_TRY(communities_of(call).remove(call.principal, call.arguments[0]));
  return call.no_content();
}

Status add_member_tenant(Call& call) {
  // First, so that only an administrator learns which tenants exist.
  WEIR_TRY(call.principal.authorize(Right::kAdminister, call.principal.tenant));
  const std::string tenant =
      WEIR_TRY(call.hub.store().find_tenant(Principal::hub(), call.arguments[1]));
  return reply_with_community(
      call, communities_of(call).add_tenant(call.principal, call.arguments[0], tenant));
}

Status remove_member_tenant(Call& call) {
  WEIR_TRY(
      communities_of(call).remove_tenant(call.principal, call.arguments[0], call.arguments[1]));
  return call.no_content();
}

// What one namespace shares with a community.
struct SharedStreams {
  std::unique_ptr<const Principal> visitor;
  store::NamespaceName space;
  store::Listing<StoredStream> listing;
};

Result<std::vector<SharedStreams>> shared_streams(Call& call) {
  const Community community =
      WEIR_TRY(communities_of(call).find(call.principal, call.arguments[0]));
  std::vector<SharedStreams> shared;
  for (const std::string& tenant : community.tenants) {
    const Principal guest =
        WEIR_TRY(communities_of(call).visit(call.principal, community.id, tenant));
    for (const store::Namespace* space :
         WEIR_TRY(call.hub.store().list_namespaces(guest, tenant))) {
      auto visitor = std::make_unique<const Principal>(guest);
      auto listing = WEIR_TRY(space->catalog(*visitor)).streams();
      shared.push_back({std::move(visitor), space->name(), std::move(listing)});
    }
  }
  return shared;
}

Status get_community_summary(Call& call) {
  std::size_t total = 0;
  std::size_t contributed = 0;
  for (const SharedStreams& shared : WEIR_TRY(shared_streams(call))) {
    const std::size_t count = shared.listing.search({}).size();
    total += count;
    if (same_name(shared.space.tenant, call.principal.tenant)) contributed += count;
  }
  call.reply()
      .begin_object()
      .member("TotalStreams", total)
      .member("StreamsContributed", contributed)
      .end_object();
  return {};
}

Status search_community(Call& call) {
  ListRequest request = WEIR_TRY(list_request(call, "name"));
  const bool pages_by_link = call.query.get("pageSize") || call.query.get("maxPages") ||
                             call.query.get("continuationToken");
  if (pages_by_link) {
    request.skip = WEIR_TRY(call.query.number("continuationToken", 0, INT32_MAX));
    request.count =
        std::max<std::size_t>(1, WEIR_TRY(call.query.number("pageSize", 100, INT32_MAX)));
  }
  const std::vector<SharedStreams> shared = WEIR_TRY(shared_streams(call));
  Pager<StoredStream> pager(request);
  for (const SharedStreams& each : shared) WEIR_TRY(pager.add(each.listing));

  if (const std::size_t next = request.skip + request.count;
      pages_by_link && next < pager.total()) {
    const std::string_view target = call.exchange.target();
    std::string link = fmt::format("{}{}?pageSize={}&continuationToken={}", call.exchange.origin(),
                                   target.substr(0, target.find('?')), request.count, next);
    for (const std::string_view name : {"query", "filter", "orderBy"}) {
      if (const auto value = call.query.get(name))
        link += fmt::format("&{}={}", name, link::percent_encode(*value));
    }
    call.exchange.set_header("Link", fmt::format(R"(<{}>; rel="next")", link));
  }
  return pager.reply(call, [&](JsonWriter& json, const StoredStream& stream, std::size_t origin) {
    const store::NamespaceName& space = shared[origin].space;
    write_stream_members(json.begin_object(), stream.definition);
    json.member("Self",
                fmt::format("{}/api/v1/Tenants/{}/Namespaces/{}/Streams/{}", call.exchange.origin(),
                            space.tenant, space.id, link::percent_encode(stream.id())));
    json.member("TenantId", space.tenant)
        .member("TenantName", space.tenant)
        .member("NamespaceId", space.id);
    json.member("CommunityId", shared[origin].visitor->visit->community).end_object();
  });
}

}  // namespace

Routes community_routes() {
  return {
      {"GET", "/api/v1/Communities?skip&count", list_communities, "Lists the caller's communities",
       "-> 200 Community[]"},
      {"POST", "/api/v1/Communities", create_community,
       "Creates a community of the caller's tenant", "Community -> 201 Community"},
      {"GET", "/api/v1/Communities/{communityId}", get_community, "Gets a community",
       "-> 200 Community"},
      {"PUT", "/api/v1/Communities/{communityId}", rename_community, "Renames a community",
       "Community -> 200 Community"},
      {"DELETE", "/api/v1/Communities/{communityId}", delete_community,
       "Deletes a community, which ends its sharing", "-> 204"},
      {"GET", "/api/v1/Communities/{communityId}/Summary", get_community_summary,
       "Counts the shared streams"},
      {"PUT", "/api/v1/Communities/{communityId}/Tenants/{tenantId}", add_member_tenant,
       "Adds a tenant", "-> 200 Community"},
      {"DELETE", "/api/v1/Communities/{communityId}/Tenants/{tenantId}", remove_member_tenant,
       "Removes a tenant", "-> 204"},
      {"GET", "/api/v1/Tenants/{tenantId}/Communities?skip&count", list_communities,
       "Lists a tenant's communities", "-> 200 Community[]"},
      {"POST", "/api/v1/Tenants/{tenantId}/Communities", create_community,
       "Creates a community of this tenant", "Community -> 201 Community"},
      {"GET", "/api/v1/Tenants/{tenantId}/Communities/{communityId}", get_community,
       "Gets a community", "-> 200 Community"},
      {"GET",
       "/api/v1/Search/Communities/{communityId}/"
       "Streams?query&filter&skip&count&orderBy&pageSize&continuationToken",
       search_community, "Searches the shared streams", "-> 200 Stream[]"},
  };
}

}  // namespace weir::api
