#include "api/sds/json_patch.h"

#include <nlohmann/json.hpp>

#include "base/hash.h"
#include "base/limits.h"
#include "base/text.h"

namespace weir::api {
namespace {

using Document = nlohmann::ordered_json;

// A patch is applied while writes wait, and the library walks documents by recursion.
constexpr std::size_t kMostOperations = 1'000;
constexpr std::size_t kLargestValue = 64 * limits::kKiB;
constexpr int kDeepestPath = 8;

// The path with each name that exists spelled as the document spells it.
std::string respelled(const Document& document, const std::string& path) {
  Document::json_pointer given(path);
  std::vector<std::string> names;
  for (; !given.empty(); given.pop_back()) names.insert(names.begin(), given.back());
  Document::json_pointer spelled;
  for (std::string name : names) {
    if (document.contains(spelled) && document.at(spelled).is_object()) {
      for (const auto& member : document.at(spelled).items()) {
        if (same_name(member.key(), name)) name = member.key();
      }
    }
    spelled.push_back(name);
  }
  return spelled.to_string();
}

Status apply_operation(Document& document, const Json& given) try {
  for (const std::string_view member : {"path", "from"}) {
    if (std::ranges::count(given[member].text(), '/') > kDeepestPath)
      return invalid("the {} is nested too deep", member);
  }
  if (given["value"].json_text().size() > kLargestValue)
    return invalid("the value is over {} bytes", kLargestValue);
  Document operation{{"op", fold_case(given["op"].text())},
                     {"path", respelled(document, given["path"].text())},
                     {"from", respelled(document, given["from"].text())},
                     {"value", Document::parse(given["value"].json_text())}};
  if (!given["path"].present()) given["path"].fail("an operation needs a path");
  const auto lacks = [&](std::string_view member,
                         std::initializer_list<std::string_view> needed_by) {
    return !given[member].present() &&
           std::ranges::count(needed_by, operation["op"].get<std::string>()) > 0;
  };
  if (lacks("value", {"add", "replace"})) given["value"].fail("this operation needs a value");
  if (lacks("from", {"move", "copy"}))
    given["from"].fail("this operation needs a path to take from");
  WEIR_TRY(given.status());
  // Checked here, since the library asserts rather than throws when a parent is not a container.
  const Document::json_pointer target(operation["path"].get<std::string>());
  if (!target.empty() && !document.at(target.parent_pointer()).is_structured()) {
    return invalid("{} is not inside an object or array", quote(target.to_string()));
  }
  document.patch_inplace(Document::array({operation}));
  // Each copy can double the document.
  if (operation["op"] == "copy" && document.dump().size() > limits::kMiB)
    return invalid("the result is too large");
  return {};
} catch (const Document::exception& failure) {
  constexpr int kTestFailed = 501;
  const std::string_view what = failure.what();
  return {failure.id == kTestFailed ? Code::kUnmet : Code::kInvalid,
          as_utf8(what.substr(what.find("] ") + 2))};
}

std::string tag_of(std::string_view document) {
  return fmt::format("\"{:x}\"", hash_bytes(document));
}

}  // namespace

Result<Json> apply_patch(std::string_view document, const Json& patch) {
  const std::vector<Json> operations = patch.items();
  WEIR_TRY(patch.status());
  if (operations.size() > kMostOperations)
    return invalid("a patch has at most {} operations", kMostOperations);
  Document patched = Document::parse(document);
  for (std::size_t index = 0; index < operations.size(); ++index) {
    WEIR_TRY(apply_operation(patched, operations[index])
                 .with_context(fmt::format("operation {}", index + 1)));
  }
  return Json::parse(patched.dump());
}

void tag_reply(Call& call, std::string_view document) {
  call.exchange.set_header("ETag", tag_of(document));
}

Status check_if_match(const Call& call, std::string_view document) {
  const std::string_view given = trim(call.exchange.header("If-Match"));
  const std::string tag = tag_of(document);
  if (given.empty() || given == "*" || given.find(tag) != given.npos ||
      given == tag.substr(1, tag.size() - 2))
    return {};
  return {Code::kUnmet, "it has changed since the version in If-Match"};
}

}  // namespace weir::api
