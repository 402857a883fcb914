#pragma once

#include <any>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"

namespace weir {

// A place in a JSON document that holds a definition or a request's options. Events have their
// own, faster reader.
//
// Member names match in any letter case, and null counts as absent. An absent value reads as
// empty. A value of the wrong kind reads as empty too and records the document's first error,
// with its path, so a caller reads everything and then checks `status` once.
class Json {
 public:
  static Json parse(std::string_view text);

  const Status& status() const;
  void fail(std::string_view problem) const;

  bool present() const { return element_.has_value(); }
  bool is_array() const;
  bool is_object() const;
  bool is_text() const;
  Json operator[](std::string_view name) const;
  std::vector<Json> items() const;
  std::vector<std::pair<std::string, Json>> members() const;

  std::string text() const;
  std::vector<std::string> texts() const;
  bool boolean() const;
  std::int64_t integer() const;
  // A string as it is; a number or Boolean as it would be written.
  std::string scalar_text() const;
  // Any value, as JSON on one line.
  std::string json_text() const;
  // An index into `names`, given as that number or as the name in any letter case.
  std::optional<std::size_t> choice(std::span<const std::string_view> names) const;

 private:
  struct Document;
  Json(std::shared_ptr<Document> document, std::any element, std::string path);
  template <typename Value>
  std::optional<Value> as(std::string_view kind) const;

  std::shared_ptr<Document> document_;
  std::any element_;  // Keeps the parser's large header out of every user of this one.
  std::string path_;
};

}  // namespace weir
