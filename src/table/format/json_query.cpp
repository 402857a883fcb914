#include <jsoncons/json.hpp>
#include <jsoncons_ext/jsonpath/jsonpath.hpp>

#include "base/limits.h"
#include "base/text.h"
#include "table/format/json_path.h"

namespace weir::table {
namespace {

using JsonValue = jsoncons::ojson;
using JsonQuery = jsoncons::jsonpath::jsonpath_expression<JsonValue>;

Result<JsonQuery> compile_json_query(std::string_view path) {
  constexpr std::size_t kLongestPath = 1000;
  if (path.size() > kLongestPath) return invalid("a JsonPath has at most {} bytes", kLongestPath);
  try {
    return jsoncons::jsonpath::make_expression<JsonValue>(standard_json_path(path));
  } catch (const std::exception& failure) {
    return invalid("{} is not a JsonPath: {}", quote(path), failure.what());
  }
}

class JsonQueryParser final : public Parser {
 public:
  explicit JsonQueryParser(JsonQuery records) : records_(std::move(records)) {
    options_.lossless_number(true).max_nesting_depth(limits::kValueDepth);
  }

  Status add_column(std::size_t column, const std::string& path) override {
    const bool is_outer = path.starts_with('^');
    JsonQuery compiled =
        WEIR_TRY(compile_json_query(std::string_view(path).substr(is_outer ? 1 : 0)));
    columns_.push_back({column, std::move(compiled), is_outer});
    return {};
  }

  Status parse(std::string_view body, Records& out) override try {
    const JsonValue message = JsonValue::parse(body, options_);
    const JsonValue found = records_.evaluate(message);
    if (found.empty() && !message.empty()) return invalid("nothing is at the record_path");
    for (const JsonValue& match : found.array_range()) {
      if (!match.is_array()) {
        WEIR_TRY(add_record(message, match, out));
        continue;
      }
      for (const JsonValue& record : match.array_range())
        WEIR_TRY(add_record(message, record, out));
    }
    return {};
  } catch (const std::exception& failure) {
    return invalid("the message is not valid JSON: {}", failure.what());
  }

 private:
  struct Query {
    std::size_t column;
    JsonQuery path;
    bool is_outer;
  };

  Status add_record(const JsonValue& message, const JsonValue& record, Records& out) const {
    WEIR_TRY(out.add_record());
    for (const auto& [column, path, is_outer] : columns_) {
      const JsonValue found = path.evaluate(is_outer ? message : record);
      if (found.empty()) continue;
      const JsonValue& value = found.size() == 1 ? found[0] : found;
      if (value.is_null()) {
        out.put_null(column);
      } else if (value.is_bool()) {
        WEIR_TRY(out.put_boolean(column, value.as_bool()));
      } else {
        const std::string text = value.as_string();
        WEIR_TRY(value.is_number() ? out.put_number(column, text) : out.put_text(column, text));
      }
    }
    return {};
  }

  JsonQuery records_;
  std::vector<Query> columns_;
  jsoncons::json_options options_;
};

}  // namespace

Result<std::unique_ptr<Parser>> make_json_query_parser(const std::string& record_path) {
  return std::make_unique<JsonQueryParser>(WEIR_TRY(compile_json_query(record_path)));
}

}  // namespace weir::table
