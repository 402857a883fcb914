#include "load/weir.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <ctime>
#include <span>
#include <stdexcept>

#include "load/json_lines.h"

namespace weir::load {
namespace {

constexpr std::string_view kSignups = "/api/v1/Tenants/default/Namespaces/default/signups";
// A million ids would exceed the limit on a request's size.
constexpr std::size_t kIdsPerRequest = 100'000;

// The workload has only whole seconds, so any other time is already a mistake.
Time parse_time(const char* text) {
  std::tm fields{};
  const char* rest = strptime(text, "%Y-%m-%dT%H:%M:%SZ", &fields);
  if (rest == nullptr || *rest != '\0') {
    throw std::runtime_error(fmt::format("'{}' is not a whole second in UTC", text));
  }
  return Time(std::chrono::seconds(timegm(&fields)));
}

void check_event(std::string_view stream_id, simdjson::dom::element event, Audit& audit) {
  audit.check(stream_id, parse_time(event["Timestamp"].get_c_str()), event["Value"].get_double());
}

void check_events(std::string_view stream_id, simdjson::dom::array events, Audit& audit) {
  for (const simdjson::dom::element event : events) check_event(stream_id, event, audit);
}

// Removes a request's worth from `ids` and returns it as a JSON array. No id needs escaping.
std::string take_ids(std::span<const std::string>& ids) {
  const auto taken = ids.first(std::min(ids.size(), kIdsPerRequest));
  ids = ids.subspan(taken.size());
  return fmt::format(R"(["{}"])", fmt::join(taken, R"(",")"));
}

}  // namespace

FeedPosition create_weir_signup(HttpClient& http, const Workload& workload) {
  simdjson::dom::parser parser;
  std::span<const std::string> ids = workload.stream_ids();
  const std::string request = fmt::format(
      R"({{"name":"weir-load","resourceType":"Stream","resourceIds":{}}})", take_ids(ids));

  FeedPosition position;
  position.signup_id = parser.parse(http.post(kSignups, request))["id"].get_string().value();
  const std::string signup = fmt::format("{}/{}", kSignups, position.signup_id);
  position.bookmark = parser.parse(http.get(signup))["bookmark"].get_string().value();
  if (position.bookmark.empty()) throw std::runtime_error("the signup did not become active");

  while (!ids.empty()) {
    http.post(signup + "/resources",
              fmt::format(R"({{"resourcesToAdd":{},"resourcesToRemove":[]}})", take_ids(ids)));
  }
  return position;
}

void read_weir_feed(HttpClient& http, const FeedPosition& from, Audit& audit) {
  simdjson::dom::parser parser;
  std::string bookmark = from.bookmark;
  while (true) {
    const simdjson::dom::element page = parser.parse(
        http.get(fmt::format("{}/{}/updates?bookmark={}", kSignups, from.signup_id, bookmark)));
    const simdjson::dom::array entries = page["data"];
    if (entries.size() == 0) return;
    for (const simdjson::dom::element entry : entries) {
      const std::string_view operation = entry["operation"];
      if (operation != "Update") {
        throw std::runtime_error(fmt::format("wrong operation, {} instead of Update", operation));
      }
      check_events(entry["resourceId"], entry["events"], audit);
    }
    bookmark = page["bookmark"].get_string().value();
  }
}

void read_weir_history(HttpClient& http, Audit& audit) {
  // All of time, so that an event stored under a wrong time shows up as extra.
  constexpr std::string_view kEverything =
      R"({"query":"*","start":"0001-01-01T00:00:00Z","end":"9999-12-31T23:59:59Z"})";
  for_each_json_line(http.post("/weir/v1/history", kEverything), [&](simdjson::dom::element line) {
    check_events(line["id"], line["events"], audit);
  });
}

void read_weir_last_values(HttpClient& http, Audit& audit) {
  simdjson::dom::parser parser;
  const simdjson::dom::object streams =
      parser.parse(http.post("/weir/v1/last", R"({"query":"*"})"));
  for (const auto [stream_id, event] : streams) check_event(stream_id, event, audit);
}

}  // namespace weir::load
