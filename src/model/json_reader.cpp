#include "model/json_reader.h"

#include <simdjson.h>

#include "base/text.h"

namespace weir {

namespace dom = simdjson::dom;

struct Json::Document {
  dom::parser parser;
  Status status;
};

namespace {

std::any unless_null(dom::element element) { return element.is_null() ? std::any() : element; }

}  // namespace

Json::Json(std::shared_ptr<Document> document, std::any element, std::string path)
    : document_(std::move(document)), element_(std::move(element)), path_(std::move(path)) {}

Json Json::parse(std::string_view text) {
  auto document = std::make_shared<Document>();
  dom::element root;
  const simdjson::padded_string padded(text);
  if (const auto failure = document->parser.parse(padded).get(root)) {
    document->status = invalid("the body is not valid JSON: {}", simdjson::error_message(failure));
    return {document, {}, ""};
  }
  return {document, root, ""};
}

const Status& Json::status() const { return document_->status; }

void Json::fail(std::string_view problem) const {
  if (!status().ok()) return;
  document_->status = invalid("{}: {}", path_.empty() ? "the body" : path_, problem);
}

template <typename Value>
std::optional<Value> Json::as(std::string_view kind) const {
  if (!present()) return std::nullopt;
  Value value{};
  if (std::any_cast<dom::element>(element_).get(value) == simdjson::SUCCESS) return value;
  fail(fmt::format("expected {}", kind));
  return std::nullopt;
}

bool Json::is_array() const {
  return present() && std::any_cast<dom::element>(element_).is_array();
}
bool Json::is_object() const {
  return present() && std::any_cast<dom::element>(element_).is_object();
}
bool Json::is_text() const {
  return present() && std::any_cast<dom::element>(element_).is_string();
}

std::string Json::json_text() const {
  return present() ? simdjson::to_string(std::any_cast<dom::element>(element_)) : "null";
}

Json Json::operator[](std::string_view name) const {
  std::any found;
  if (const auto object = as<dom::object>("an object")) {
    for (const auto [key, value] : *object) {
      if (same_word(key, name)) found = unless_null(value);
    }
  }
  return {document_, found, fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", name)};
}

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  if (const auto array = as<dom::array>("an array")) {
    for (const dom::element item : *array) {
      items.push_back({document_, item, fmt::format("{}[{}]", path_, items.size())});
    }
  }
  return items;
}

std::vector<std::pair<std::string, Json>> Json::members() const {
  std::vector<std::pair<std::string, Json>> members;
  if (const auto object = as<dom::object>("an object")) {
    for (const auto [key, value] : *object) {
      members.emplace_back(
          key, Json(document_, unless_null(value), fmt::format("{}[{}]", path_, quote(key))));
    }
  }
  return members;
}

std::string Json::text() const { return std::string(as<std::string_view>("text").value_or("")); }

std::vector<std::string> Json::texts() const {
  std::vector<std::string> texts;
  if (const auto array = as<dom::array>("an array of texts")) {
    for (const dom::element item : *array) {
      if (!item.is_string()) {
        fail(fmt::format("item {} is not text", texts.size()));
        return {};
      }
      texts.emplace_back(item.get_string().value_unsafe());
    }
  }
  return texts;
}

bool Json::boolean() const { return as<bool>("true or false").value_or(false); }

std::int64_t Json::integer() const { return as<std::int64_t>("a whole number").value_or(0); }

std::string Json::scalar_text() const {
  if (!present()) return "";
  const auto element = std::any_cast<dom::element>(element_);
  return element.is_number() || element.is_bool() ? simdjson::to_string(element) : text();
}

std::optional<std::size_t> Json::choice(std::span<const std::string_view> names) const {
  if (!present()) return std::nullopt;
  const std::string given = scalar_text();
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (same_word(given, names[index]) || given == std::to_string(index)) return index;
  }
  fail(fmt::format("{} is not one of: {}", quote(given), join(names, ", ")));
  return std::nullopt;
}

}  // namespace weir
