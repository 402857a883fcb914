#include <simdjson.h>

#include "base/limits.h"
#include "base/text.h"
#include "table/format/json_path.h"

namespace weir::table {
namespace {

namespace ondemand = simdjson::ondemand;
using ondemand::json_type;

Status not_json(std::string_view why) { return invalid("the message is not valid JSON: {}", why); }

// Yields the value of a simdjson result, or returns its failure.
#define WEIR_JSON(Type, ...)                                     \
  ({                                                             \
    Type weir_value;                                             \
    if (const auto weir_failure = (__VA_ARGS__).get(weir_value)) \
      return not_json(simdjson::error_message(weir_failure));    \
    weir_value;                                                  \
  })

bool is_json_number(std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const auto skip = [&](char a, char b) {
    const bool is_there = at != end && (*at == a || *at == b);
    if (is_there) ++at;
    return is_there;
  };
  const auto digits = [&] {
    const char* const first = at;
    while (at != end && is_digit(*at)) ++at;
    return at != first;
  };
  skip('-', '-');
  if (!(skip('0', '0') || digits()) || (skip('.', '.') && !digits())) return false;
  if (!skip('e', 'E')) return at == end;
  skip('+', '-');
  return digits() && at == end;
}

// A number, true, false or null. The library would round the first, and check only what is read.
Result<std::string_view> json_atom(std::string_view token) {
  while (!token.empty() && is_space(token.back())) token.remove_suffix(1);
  if (is_json_number(token) || token == "null" || token == "true" || token == "false") return token;
  return not_json(quote(token) + " is no value");
}

Status check_json_depth(std::size_t depth) {
  if (depth <= limits::kValueDepth) return {};
  return invalid("the message is nested more than {} deep", limits::kValueDepth);
}

// Holds one JSON text at a time, in the form that the library needs.
class JsonText {
 public:
  // `visit(value)` must walk all of the value.
  template <typename Visit>
  Status read(std::string_view body, Visit visit) {
    // In brackets, so that a bare number or string is a value like any other.
    padded_.clear();
    padded_.append('[');
    padded_.append(body);
    padded_.append(']');
    std::memset(padded_.room(simdjson::SIMDJSON_PADDING), 0, simdjson::SIMDJSON_PADDING);
    if (const auto failure =
            parser_.iterate(padded_.data(), padded_.size(), padded_.capacity()).get(document_)) {
      return not_json(simdjson::error_message(failure));
    }
    std::size_t values = 0;
    for (auto item : WEIR_JSON(ondemand::array, document_.get_array())) {
      ondemand::value value = WEIR_JSON(ondemand::value, std::move(item));
      if (++values == 1) WEIR_TRY(visit(value));
    }
    if (values == 1 && document_.current_location().error() != simdjson::SUCCESS) return {};
    return not_json("there is more after its end");
  }

  // From `start` to the end of the value that has just been walked.
  std::string_view since(const char* start) {
    const char* end = start;
    if (document_.current_location().get(end) != simdjson::SUCCESS) return {};
    return trim({start, end});
  }

 private:
  Buffer padded_;
  ondemand::parser parser_;
  ondemand::document document_;
};

// Calls `read` with the body, or with each line if it is JSON Lines.
template <typename Read>
Status each_json_text(std::string_view body, Read read) {
  body = trim(body);
  const std::string_view first = trim(body.substr(0, body.find('\n')));
  const std::string_view rest = trim(body.substr(first.size()));
  // Within one text, a line that ends a value is never followed by the start of another.
  const bool is_lines = (first.ends_with('}') || first.ends_with(']')) &&
                        (rest.starts_with('{') || rest.starts_with('['));
  if (!is_lines) return read(body);
  std::size_t number = 0;
  for (const std::string_view line : split(body, '\n')) {
    ++number;
    const Status status = trim(line).empty() ? Status() : read(line);
    if (!status.ok()) return status.with_context(fmt::format("line {}", number));
  }
  return {};
}

// The simple paths of a table, as a tree.
struct JsonPlace {
  JsonStep step;
  // Unless this, a member can be matched without decoding its name.
  bool needs_decoding = false;
  bool holds_records = false;
  std::vector<std::size_t> columns;
  std::vector<JsonPlace> children;

  JsonPlace& reach(const JsonSteps& steps) {
    JsonPlace* place = this;
    for (const JsonStep& next : steps) {
      auto found = std::ranges::find(place->children, next, &JsonPlace::step);
      if (found == place->children.end()) {
        found = place->children.insert(
            found, {next, next.is_index() || next.name.find_first_of("\"\\") != std::string::npos});
      }
      place = &*found;
    }
    return *place;
  }
};

class JsonParser final : public Parser {
 public:
  JsonParser(const std::optional<JsonSteps>& record_path, std::unique_ptr<Parser> general)
      : general_(std::move(general)), is_simple_(record_path.has_value()) {
    if (record_path) message_.reach(*record_path).holds_records = true;
  }

  Status add_column(std::size_t column, const std::string& path) override {
    const auto steps = simple_json_path(path);
    if (steps) record_.reach(*steps).columns.push_back(column);
    is_simple_ &= steps.has_value();
    return general_->add_column(column, path);
  }

  Status parse(std::string_view body, Records& out) override {
    out_ = &out;
    return each_json_text(body, [&](std::string_view json) -> Status {
      if (!is_simple_) return general_->parse(json, out);
      has_found_records_ = false;
      WEIR_TRY(text_.read(json, [&](ondemand::value& root) { return walk(root, message_, 0); }));
      return has_found_records_ ? Status() : invalid("nothing is at the record_path");
    });
  }

 private:
  [[gnu::noinline]] Status read_records(ondemand::value value, json_type type, std::size_t depth) {
    has_found_records_ = true;
    if (type != json_type::array) {
      WEIR_TRY(out_->add_record());
      return walk(value, record_, depth);
    }
    std::size_t number = 0;
    for (auto item : WEIR_JSON(ondemand::array, value.get_array())) {
      ondemand::value record = WEIR_JSON(ondemand::value, std::move(item));
      WEIR_TRY(out_->add_record());
      ++number;
      const Status status = walk(record, record_, depth + 1);
      if (!status.ok()) return status.with_context(fmt::format("record {}", number));
    }
    return {};
  }

  Status walk_object(ondemand::value& value, const JsonPlace& place, std::size_t depth) {
    // Members mostly come in the order of the columns.
    auto expected = place.children.begin();
    for (auto member : WEIR_JSON(ondemand::object, value.get_object())) {
      // In place: copying it just after it was built stalls the processor.
      if (member.error() != simdjson::SUCCESS)
        return not_json(simdjson::error_message(member.error()));
      ondemand::field& field = member.value_unsafe();
      auto found = expected;
      if (found == place.children.end() || found->needs_decoding ||
          !field.key().unsafe_is_equal(found->step.name)) {
        const auto key = WEIR_JSON(std::string_view, field.unescaped_key());
        found = std::ranges::find_if(place.children, [&](const JsonPlace& child) {
          return !child.step.is_index() && child.step.name == key;
        });
      }
      const bool is_wanted = found != place.children.end();
      if (is_wanted) expected = found + 1;
      WEIR_TRY(walk(field.value(), is_wanted ? *found : nowhere_, depth + 1));
    }
    return {};
  }

  Status walk_array(ondemand::value& value, const JsonPlace& place, std::size_t depth) {
    std::size_t index = 0;
    for (auto item : WEIR_JSON(ondemand::array, value.get_array())) {
      ondemand::value element = WEIR_JSON(ondemand::value, std::move(item));
      const auto found =
          std::ranges::find(place.children, index++, [](auto& child) { return child.step.index; });
      WEIR_TRY(walk(element, found != place.children.end() ? *found : nowhere_, depth + 1));
    }
    return {};
  }

  // Gives the value's own JSON if a column wants it.
  [[gnu::noinline]] Status walk_inside(ondemand::value value, json_type type,
                                       const JsonPlace& place, std::size_t depth,
                                       std::string_view& text) {
    WEIR_TRY(check_json_depth(depth));
    const char* start = value.raw_json_token().data();
    WEIR_TRY(type == json_type::object ? walk_object(value, place, depth)
                                       : walk_array(value, place, depth));
    if (!place.columns.empty()) text = text_.since(start);
    return {};
  }

  [[gnu::always_inline]] Status walk(ondemand::value& value, const JsonPlace& place,
                                     std::size_t depth) {
    const json_type type = WEIR_JSON(json_type, value.type());
    if (place.holds_records) return read_records(value, type, depth);
    std::string_view text;
    if (type == json_type::string) {
      text = WEIR_JSON(std::string_view, value.get_string());
    } else if (type == json_type::object || type == json_type::array) {
      WEIR_TRY(walk_inside(value, type, place, depth, text));
    } else {
      text = WEIR_TRY(json_atom(value.raw_json_token()));
    }
    for (const std::size_t column : place.columns) {
      if (type == json_type::null) {
        out_->put_null(column);
        continue;
      }
      WEIR_TRY(type == json_type::number    ? out_->put_number(column, text)
               : type == json_type::boolean ? out_->put_boolean(column, text == "true")
                                            : out_->put_text(column, text));
    }
    return {};
  }

  const std::unique_ptr<Parser> general_;
  bool is_simple_;
  JsonPlace message_;
  JsonPlace record_;
  const JsonPlace nowhere_{};
  JsonText text_;
  Records* out_ = nullptr;
  bool has_found_records_ = false;
};

std::string json_record_path(const Settings& table) {
  return std::string(trim(table.find<std::string>("record_path").value_or("")));
}

Result<std::unique_ptr<Parser>> make_json_parser(const Settings& table) {
  const std::string path = json_record_path(table);
  auto general = WEIR_TRY(table.check("record_path", make_json_query_parser(path)));
  return std::make_unique<JsonParser>(simple_json_path(path), std::move(general));
}

struct JsonLeaf {
  JsonSteps steps;
  std::string text;
  Survey::Spelling spelling;
};

Status gather_leaves(ondemand::value& value, JsonSteps& steps, std::vector<JsonLeaf>& leaves) {
  constexpr std::size_t kMostLeaves = 200'000;
  using Spelling = Survey::Spelling;
  const auto descend = [&](JsonStep step, ondemand::value& child) {
    steps.push_back(std::move(step));
    Status status = gather_leaves(child, steps, leaves);
    steps.pop_back();
    return status;
  };
  WEIR_TRY(check_json_depth(steps.size()));
  const json_type type = WEIR_JSON(json_type, value.type());
  if (type == json_type::object) {
    for (auto member : WEIR_JSON(ondemand::object, value.get_object())) {
      ondemand::field field = WEIR_JSON(ondemand::field, std::move(member));
      std::string key(WEIR_JSON(std::string_view, field.unescaped_key()));
      WEIR_TRY(descend({std::move(key)}, field.value()));
    }
  } else if (type == json_type::array) {
    std::size_t index = 0;
    for (auto item : WEIR_JSON(ondemand::array, value.get_array())) {
      ondemand::value element = WEIR_JSON(ondemand::value, std::move(item));
      WEIR_TRY(descend({.index = index++}, element));
    }
  } else if (leaves.size() < kMostLeaves) {
    const std::string_view text = type == json_type::string
                                      ? WEIR_JSON(std::string_view, value.get_string())
                                      : WEIR_TRY(json_atom(value.raw_json_token()));
    leaves.push_back({steps, std::string(type == json_type::null ? "" : text),
                      type == json_type::number   ? Spelling::kNumber
                      : type == json_type::string ? Spelling::kText
                                                  : Spelling::kWord});
  }
  return {};
}

#undef WEIR_JSON

// The first array of objects, which may be the message itself.
JsonSteps guess_json_records(const std::vector<JsonLeaf>& leaves) {
  for (const JsonLeaf& leaf : leaves) {
    const auto index = std::ranges::find_if(leaf.steps, &JsonStep::is_index);
    if (leaf.steps.end() - index > 1 && !index[1].is_index()) return {leaf.steps.begin(), index};
  }
  return {};
}

Status survey_json(const Settings& table, std::span<const std::string> bodies, Survey& survey) {
  JsonText text;
  JsonSteps steps;
  std::vector<JsonLeaf> leaves;
  const auto gather = [&](std::string_view json) {
    return text.read(json,
                     [&](ondemand::value& root) { return gather_leaves(root, steps, leaves); });
  };
  const std::string given = json_record_path(table);
  const auto simple = simple_json_path(given);
  for (const std::string& body : bodies) {
    if (simple) {
      WEIR_TRY(each_json_text(body, gather));
      continue;
    }
    // Each record's own JSON.
    const ColumnSpec whole;
    Records records({&whole, 1}, '.');
    const auto parser = WEIR_TRY(make_json_parser(table));
    WEIR_TRY(parser->add_column(0, "$"));
    WEIR_TRY(parser->parse(body, records));
    for (std::size_t i = 0; i < records.size(); ++i)
      WEIR_TRY(gather(records.value(i, 0).value_or(ScalarView{.text = "null"}).text));
  }
  const JsonSteps records =
      given.empty() ? guess_json_records(leaves) : simple.value_or(JsonSteps());
  if (given.empty() && !records.empty()) survey.settings["record_path"] = spell_json_path(records);

  for (const JsonLeaf& leaf : leaves) {
    auto [inner, unmatched] = std::ranges::mismatch(leaf.steps, records);
    const bool is_outer = unmatched != records.end();
    if (is_outer && std::ranges::any_of(leaf.steps, &JsonStep::is_index)) continue;
    if (is_outer) inner = leaf.steps.begin();
    if (inner != leaf.steps.end() && inner->is_index()) ++inner;
    std::string name;
    for (const JsonStep& step : std::span(inner, leaf.steps.end())) {
      name += name.empty() ? "" : "_";
      name += step.is_index() ? std::to_string(step.index) : step.name;
    }
    survey.add(name.empty() ? "value" : name,
               (is_outer ? "^" : "") + spell_json_path({inner, leaf.steps.end()}), leaf.text,
               leaf.spelling);
  }
  return {};
}

}  // namespace

Format json_format() {
  return {.name = "json",
          .help = "A message is one record, an array of them, or one on each line.",
          .settings = {{.name = "record_path",
                        .help = "A JsonPath to the records. A column's path starts from its "
                                "record, or after `^` from the message."}},
          .make_parser = make_json_parser,
          .survey = survey_json};
}

}  // namespace weir::table
