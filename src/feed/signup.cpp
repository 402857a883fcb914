#include "feed/signup.h"

namespace weir::feed {

std::string encode_signup(const Signup& signup) {
  Buffer out;
  for (const auto* text : {&signup.name, &signup.namespace_key, &signup.owner_client,
                           &signup.owner_tenant, &signup.community}) {
    put_text(out, *text);
  }
  put_varint(out, static_cast<std::uint64_t>(signup.state));
  for (const Time time : {signup.created, signup.modified, signup.used_until}) {
    put_signed(out, ticks_of(time));
  }
  if (signup.query) put_text(out, *signup.query);
  return out.str();
}

Signup decode_signup(std::string id, std::string_view encoded) {
  ByteReader reader(encoded);
  Signup signup{std::move(id)};
  for (auto* text : {&signup.name, &signup.namespace_key, &signup.owner_client,
                     &signup.owner_tenant, &signup.community}) {
    *text = reader.text();
  }
  signup.state = reader.up_to(SignupState::kExpired);
  for (Time* time : {&signup.created, &signup.modified, &signup.used_until}) {
    *time = time_at(reader.signed_varint());
  }
  if (!reader.rest().empty()) signup.query = reader.text();
  return signup;
}

std::string encode_resources(const std::vector<Resource>& resources) {
  Buffer out;
  for (const Resource& resource : resources) {
    put_text(out, resource.id);
    store::put_position(out, resource.since);
  }
  return out.str();
}

std::vector<Resource> decode_resources(std::string_view encoded) {
  std::vector<Resource> resources;
  for (ByteReader reader(encoded); !reader.rest().empty();) {
    resources.push_back({std::string(reader.text()), store::read_position(reader)});
  }
  return resources;
}

}  // namespace weir::feed
