#include "client/selection.h"

#include <map>

#include "base/text.h"
#include "client/retry.h"

namespace weir::client {
namespace {

using link::percent_encode;

// A shared stream may live in another region of CONNECT. No other host is trusted with the secret.
std::string region_of(std::string_view self, const std::string& url) {
  const auto is_region = [](std::string_view origin) {
    constexpr std::string_view kScheme = "https://";
    return origin.starts_with(kScheme) && origin.ends_with(".datahub.connect.aveva.com") &&
           origin.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-", kScheme.size()) ==
               origin.npos;
  };
  const std::string_view origin = self.substr(0, self.find("/api/"));
  return is_region(origin) && is_region(url.substr(0, url.find_last_not_of('/') + 1))
             ? std::string(origin)
             : url;
}

class Locator {
 public:
  Locator(const Account& account, const std::stop_token& stop) : account_(account), stop_(stop) {}

  Result<std::vector<SelectionPart>> locate_all(const Selection& selection) && {
    std::vector<const Resource*> unplaced;
    for (const Resource& resource : selection.resources) {
      if (resource.space.empty()) {
        unplaced.push_back(&resource);
      } else {
        part(resource.tenant, resource.space).ids.push_back(resource.id);
      }
    }
    std::vector<std::string> queries(selection.searches.size());
    std::ranges::transform(selection.searches, queries.begin(), picker_query);
    if (!account_.community.empty()) {
      WEIR_TRY(search_community(queries, unplaced));
      queries.clear();
    }
    for (const std::string_view listed : split(account_.space, ',')) {
      const std::string space(trim(listed));
      if (!queries.empty()) part("", space).queries = queries;
      for (const Resource* resource : unplaced) {
        part(resource->tenant, space).ids.push_back(resource->id);
      }
    }
    return std::move(parts_);
  }

 private:
  SelectionPart& part(const std::string& tenant, const std::string& space) {
    const std::string& owner = tenant.empty() ? account_.tenant : tenant;
    for (SelectionPart& known : parts_) {
      if (same_name(known.account.tenant, owner) && same_name(known.account.space, space)) {
        return known;
      }
    }
    SelectionPart& added = parts_.emplace_back(account_);
    added.account.tenant = owner;
    added.account.space = space;
    return added;
  }

  // Leaves in `unplaced` those that are not shared, so that they are reported like any missing.
  Status search_community(std::span<const std::string> queries,
                          std::vector<const Resource*>& unplaced) {
    Account own = account_;
    own.community.clear();
    Client client(std::move(own));
    const auto search = [&](std::string_view query, const auto& is_wanted) {
      const std::string path =
          fmt::format("/api/v1-preview/Search/Communities/{}/Streams?query={}&",
                      percent_encode(account_.community), percent_encode(query));
      return for_each_listed(client, path, stop_, [&](const Json& stream) {
        if (!is_wanted(stream["Id"].text())) return;
        SelectionPart& home = part(stream["TenantId"].text(), stream["NamespaceId"].text());
        home.account.url = region_of(stream["Self"].text(), account_.url);
        home.ids.push_back(stream["Id"].text());
      });
    };
    for (const std::string& query : queries)
      WEIR_TRY(search(query, [](const auto&) { return true; }));
    if (unplaced.empty()) return {};

    std::map<std::string, bool> is_shared;
    for (const Resource* resource : unplaced) is_shared[fold_case(resource->id)] = false;
    WEIR_TRY(search("*", [&](const std::string& id) {
      const auto wanted = is_shared.find(fold_case(id));
      return wanted != is_shared.end() && (wanted->second = true);
    }));
    std::erase_if(unplaced, [&](auto* resource) { return is_shared[fold_case(resource->id)]; });
    return {};
  }

  const Account& account_;
  const std::stop_token& stop_;
  std::vector<SelectionPart> parts_;
};

}  // namespace

std::string picker_query(std::string_view text) {
  text = trim(text);
  const auto is_operator = [](std::string_view word) {
    word.remove_prefix(std::min(word.find_first_not_of('('), word.size()));
    word = word.substr(0, word.find('('));
    return word == "AND" || word == "OR" || word == "NOT";
  };
  if (text.empty() || text.find_first_of("*:\"") != text.npos ||
      std::ranges::any_of(split(text, ' '), is_operator)) {
    return std::string(text);
  }
  std::string phrase = "\"";
  for (const char character : text) {
    if (std::string_view("|/\\()").find(character) != text.npos) phrase += '\\';
    phrase += character;
  }
  return phrase + '"';
}

Result<std::vector<Resource>> parse_resources(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (!is_utf8(text)) return invalid("it is not UTF-8; save it in that encoding");
  const Json json = Json::parse(text);
  std::vector<Resource> resources;
  for (const Json& item : json.items()) {
    resources.push_back(
        {item["id"].scalar_text(), item["tenant"].text(), item["namespace"].text()});
    if (resources.back().id.empty()) item["id"].fail("give the id of a stream");
  }
  WEIR_TRY(json.status().with_context(R"(expected an array such as [{"id":"Stream-001"}])"));
  return resources;
}

Result<std::vector<SelectionPart>> locate(const Account& account, const Selection& selection,
                                          const std::stop_token& stop) {
  return Locator(account, stop).locate_all(selection);
}

Status for_each_listed(Client& client, const std::string& path, const std::stop_token& stop,
                       const std::function<void(const Json&)>& visit) {
  // No largest page is published, so only an empty one is sure to be the last.
  for (std::size_t skip = 0;;) {
    const Json page = WEIR_TRY(call_patiently_for_json(
        client, {.url = fmt::format("{}skip={}&count=1000", path, skip)}, stop));
    const std::vector<Json> items = page.items();
    std::ranges::for_each(items, visit);
    if (items.empty() || !page.status().ok()) return garbled(page.status());
    skip += items.size();
  }
}

}  // namespace weir::client
