#include "api/weir/schemas.h"

#include <fmt/core.h>

#include "base/text.h"

namespace weir::api {
namespace {

struct NamedSchema {
  std::string_view name;
  std::string_view description;
  std::string_view members;  // Each as NAME:SCHEMA. Any may be null or absent.
};

constexpr NamedSchema kSchemas[] = {
    {"Error", "Why a request was refused, and what to do",
     "OperationId:string Error:string Reason:string Resolution:string Parameters:Metadata"},
    {"Token", "A bearer token", "access_token:string expires_in:integer token_type:string"},
    {"Event", "One member for each property of the stream's type", ""},
    {"Metadata", "Texts by key", ""},
    {"Type", "An SDS type. Codes and modes are written as numbers, and read as numbers or names",
     "Id:string Name:string Description:string SdsTypeCode:any Properties:TypeProperty[] "
     "BaseType:Type "
     "GenericArguments:Type[] InterpolationMode:any ExtrapolationMode:any CreatedDate:string "
     "ModifiedDate:string"},
    {"TypeProperty", "A property of a type, or a member of an enum",
     "Id:string Name:string Description:string SdsType:Type IsKey:boolean Order:integer "
     "Value:integer Uom:string "
     "InterpolationMode:any IsQuality:boolean"},
    {"Stream", "An SDS stream",
     "Id:string TypeId:string Name:string Description:string Indexes:object[] "
     "InterpolationMode:any ExtrapolationMode:any "
     "PropertyOverrides:PropertyOverride[] CreatedDate:string ModifiedDate:string"},
    {"PropertyOverride", "A property's unit or mode in one stream",
     "SdsTypePropertyId:string Uom:string InterpolationMode:any"},
    {"StreamView", "How events of one type read as another",
     "Id:string Name:string Description:string SourceTypeId:string TargetTypeId:string "
     "Properties:StreamViewProperty[]"},
    {"StreamViewProperty", "Where one property goes",
     "SourceId:string TargetId:string SdsStreamView:StreamView"},
    {"PatchOperation", "An operation of RFC 6902", "op:string path:string from:string value:any"},
    {"Trustee", "A client (Type 2) or a role (Type 3)", "Type:any ObjectId:string TenantId:string"},
    {"AccessEntry",
     "AccessType 0 allows and 1 denies. The rights are the bits Read 1, Write 2, Delete 4, "
     "ManageAccessControl 8 and Share 16",
     "Trustee:Trustee AccessType:any AccessRights:any"},
    {"AccessList", "Who may do what with one object",
     "RoleTrusteeAccessControlEntries:AccessEntry[]"},
    {"Client", "Someone who may log in",
     "Id:string Name:string Enabled:boolean RoleIds:string[] AccessTokenLifetime:integer "
     "HubWide:boolean"},
    {"Secret", "A client's secret, which is shown only when it is made",
     "Id:integer Secret:string Description:string Expiration:string Client:Client"},
    {"Role", "A group of clients",
     "Id:string Name:string Description:string RoleScope:integer TenantId:string "
     "CommunityId:string RoleTypeId:string"},
    {"Community", "Tenants that share streams",
     "Id:string Name:string Description:string MemberRoleId:string Tenants:object[] "
     "DateCreated:string"},
    {"SignupRequest", "The streams to follow",
     "name:string resourceType:string resourceIds:string[] query:string"},
    {"Signup", "A set of streams whose changes its owner reads",
     "id:string name:string owner:object communityId:string query:string createdDate:string "
     "modifiedDate:string "
     "expiredDate:string signupState:string bookmark:string"},
    {"Update", "What one request did to one stream",
     "resourceId:string operation:string events:Event[]"},
    {"Updates", "A page of changes, and the bookmark after it", "data:Update[] bookmark:string"},
    {"Selection", "Streams by query or id, and for history a window",
     "query:string ids:string[] start:any end:any"},
};

}  // namespace

void write_schema(JsonWriter& json, std::string_view name) {
  json.begin_object();
  if (name.ends_with("[]")) {
    write_schema(json.member("type", "array").key("items"), name.substr(0, name.size() - 2));
  } else if (ascii_lower(name.front()) != name.front()) {
    json.member("$ref", fmt::format("#/components/schemas/{}", name));
  } else if (name != "any") {
    json.member("type", name);
  }
  json.end_object();
}

void write_named_schemas(JsonWriter& json) {
  json.begin_object();
  for (const auto& [name, description, members] : kSchemas) {
    json.key(name)
        .begin_object()
        .member("type", "object")
        .member("description", description)
        .key("properties")
        .begin_object();
    for (const std::string_view member :
         members.empty() ? std::vector<std::string_view>() : split(members, ' ')) {
      const std::size_t colon = member.find(':');
      write_schema(json.key(member.substr(0, colon)).begin_object().key("anyOf").begin_array(),
                   member.substr(colon + 1));
      write_schema(json, "null");
      json.end_array().end_object();
    }
    json.end_object().end_object();
  }
  json.end_object();
}

}  // namespace weir::api
