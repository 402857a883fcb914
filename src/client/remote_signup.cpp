#include "client/remote_signup.h"

#include "base/text.h"
#include "client/raw_json.h"
#include "client/retry.h"

namespace weir::client {

using namespace std::chrono_literals;

Result<std::string> RemoteSignup::create(Client& client, std::span<const std::string> stream_ids,
                                         const std::stop_token& stop) {
  Buffer body;
  JsonWriter json(body);
  json.begin_object().member("name", "Weir Stream Reader").member("resourceType", "Stream");
  write_text_list(json, "resourceIds", stream_ids);
  json.end_object();
  const Result<Json> reply =
      call_patiently_for_json(client, {"POST", "~/signups", {}, body.view()}, stop);
  if (reply.status().code() == Code::kNotFound) {
    return invalid("this server has no Change Broker, so turn that off to read last values: {}",
                   reply.status().message());
  }
  WEIR_TRY(reply.status().with_context("signing up for changes"));
  std::string id = (*reply)["id"].text();
  if (id.empty()) return garbled(invalid("the signup has no id"));
  return id;
}

RemoteSignup::RemoteSignup(Client& client, std::string_view id, std::stop_token stop)
    : client_(client), path_("~/signups/" + link::percent_encode(id)), stop_(std::move(stop)) {}

Result<std::string> RemoteSignup::call(std::string method, const std::string& rest,
                                       std::string_view body) {
  Result<std::string> reply =
      call_patiently(client_, {std::move(method), path_ + rest, {}, body}, stop_);
  const Code code = reply.status().code();
  if (code != Code::kInvalid && code != Code::kNotFound) return reply;
  return Status(Code::kGone, std::string(reply.status().message()));
}

Result<std::string> RemoteSignup::activate() {
  constexpr Ticks kPatience = 2min;
  Ticks waited{};
  for (Ticks interval = 100ms; waited < kPatience; interval = std::min<Ticks>(2 * interval, 1s)) {
    const Json signup = Json::parse(WEIR_TRY(call("GET", "")));
    const std::string state = signup["signupState"].scalar_text();
    std::string bookmark = signup["bookmark"].text();
    WEIR_TRY(garbled(signup.status()));
    if (same_word(state, "Active") && !bookmark.empty()) return bookmark;
    if (same_word(state, "Expired") || same_word(state, "Failed")) {
      return error(Code::kGone, "the signup is {}", state);
    }
    WEIR_TRY(pause(interval, stop_));
    waited += interval;
  }
  return error(Code::kUnavailable, "the signup is not active after {}", format_duration(kPatience));
}

Status RemoteSignup::edit(std::span<const std::string> add, std::span<const std::string> remove) {
  Buffer body;
  JsonWriter json(body);
  write_text_list(json.begin_object(), "resourcesToAdd", add);
  write_text_list(json, "resourcesToRemove", remove);
  json.end_object();
  const Json reply = Json::parse(WEIR_TRY(call("POST", "/resources", body.view())));
  const std::vector<std::string> failed = reply["failedResourceIds"].texts();
  if (failed.empty()) return {};
  return error(Code::kUnavailable, "the signup could not take stream {}", quote(failed.front()));
}

Result<std::vector<std::string>> RemoteSignup::inaccessible_ids() {
  std::vector<std::string> ids;
  for (;;) {
    const Json page = Json::parse(WEIR_TRY(call(
        "GET",
        fmt::format("/resources?resourceFilter=Inaccessible&skip={}&count=10000", ids.size()))));
    const std::vector<Json> resources = page["resources"].items();
    for (const Json& resource : resources) ids.push_back(resource["resourceId"].text());
    WEIR_TRY(garbled(page.status()));
    if (resources.empty()) return ids;
  }
}

Result<std::string> RemoteSignup::updates(std::string_view bookmark, bool is_weir, Ticks wait) {
  std::string rest = "/updates?bookmark=" + link::percent_encode(bookmark);
  if (is_weir) rest += "&markDeleted=true";
  if (wait > Ticks()) rest += "&wait=" + format_duration(wait);
  return call("GET", rest);
}

Result<RemoteSignup::Snapshot> RemoteSignup::snapshot() {
  std::string reply = WEIR_TRY(call("GET", "/snapshot"));
  const auto members = split_object(reply);
  WEIR_TRY(garbled(members.status()));
  Snapshot snapshot;
  for (const auto& [name, value] : *members) {
    if (name == "bookmark") snapshot.bookmark = Json::parse(value).text();
    if (name == "last")
      snapshot.last = WEIR_TRY(RemoteSpace::split_last_events(std::string(value)));
  }
  if (snapshot.bookmark.empty()) return garbled(invalid("the snapshot has no bookmark"));
  return snapshot;
}

Status RemoteSignup::remove() { return client_.call({"DELETE", path_}, stop_).status(); }

}  // namespace weir::client
