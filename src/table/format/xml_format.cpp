#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "table/format/format.h"
#include "table/format/xml_document.h"

namespace weir::table {
namespace {

Result<pugi::xpath_query> compile_xpath(const std::string& path) {
  try {
    return pugi::xpath_query(path.c_str());
  } catch (const pugi::xpath_exception& failure) {
    return invalid("{} is not an XPath: {}", quote(path), failure.what());
  }
}

Result<pugi::xpath_query> compile_record_xpath(const std::string& path) {
  pugi::xpath_query query = WEIR_TRY(compile_xpath(path));
  if (query.return_type() == pugi::xpath_type_node_set) return query;
  return invalid("{} selects no elements", quote(path));
}

// A path may start at the document or at its root element.
pugi::xpath_node_set select_in(const pugi::xpath_query& query, const pugi::xml_document& document) {
  pugi::xpath_node_set found = query.evaluate_node_set(document);
  if (found.empty()) found = query.evaluate_node_set(document.document_element());
  found.sort();
  return found;
}

Result<std::string_view> checked_xml_text(std::string_view text) {
  if (is_utf8(text)) return text;
  return invalid("{} is not UTF-8 text; name the encoding", quote(text));
}

class XmlParser final : public Parser {
 public:
  explicit XmlParser(pugi::xpath_query records) : records_(std::move(records)) {}

  Status add_column(std::size_t column, const std::string& path) override {
    pugi::xpath_query compiled = WEIR_TRY(compile_xpath(path));
    columns_.push_back({column, path, std::move(compiled)});
    return {};
  }

  Status parse(std::string_view body, Records& out) override {
    WEIR_TRY(load_xml(body, document_));
    if (!records_) return add_record({}, out);
    const pugi::xpath_node_set found = select_in(records_, document_);
    if (found.empty() && !document_.document_element().first_child().empty())
      return invalid("nothing is at the record_path");
    std::size_t number = 0;
    for (const pugi::xpath_node& record : found) {
      ++number;
      const Status status = add_record(record, out);
      if (!status.ok()) return status.with_context(fmt::format("record {}", number));
    }
    return {};
  }

 private:
  struct Query {
    std::size_t column;
    std::string path;
    pugi::xpath_query compiled;
  };

  // Without a record, the message is one.
  Status add_record(const pugi::xpath_node& record, Records& out) const {
    WEIR_TRY(out.add_record());
    for (const auto& [column, path, query] : columns_) {
      if (query.return_type() != pugi::xpath_type_node_set) {
        const pugi::xpath_node root = document_.document_element();
        const std::string text = query.evaluate_string(record ? record : root);
        WEIR_TRY(query.return_type() == pugi::xpath_type_number
                     ? out.put_number(column, text)
                     : out.put_text(column, WEIR_TRY(checked_xml_text(text))));
        continue;
      }
      pugi::xpath_node found = record ? query.evaluate_node(record) : pugi::xpath_node();
      if (!record) {
        const pugi::xpath_node_set all = select_in(query, document_);
        if (all.size() > 1) {
          return invalid("{} is there {} times; set record_path, or pick one with [1]", quote(path),
                         all.size());
        }
        found = all.first();
      }
      if (!found) continue;
      if (found.node().first_child().next_sibling()) {
        // Text that comments or other elements have cut into pieces.
        static const pugi::xpath_query whole(".");
        const std::string text = whole.evaluate_string(found);
        WEIR_TRY(out.put_text(column, WEIR_TRY(checked_xml_text(text.c_str()))));
        continue;
      }
      WEIR_TRY(out.put_text(
          column, WEIR_TRY(checked_xml_text(found.attribute() ? found.attribute().value()
                                                              : found.node().text().get()))));
    }
    return {};
  }

  pugi::xpath_query records_;
  std::vector<Query> columns_;
  pugi::xml_document document_;
};

std::string xml_record_path(const Settings& table) {
  return std::string(trim(table.find<std::string>("record_path").value_or("")));
}

Result<std::unique_ptr<Parser>> make_xml_parser(const Settings& table) {
  const std::string path = xml_record_path(table);
  if (path.empty()) return std::make_unique<XmlParser>(pugi::xpath_query());
  return std::make_unique<XmlParser>(
      WEIR_TRY(table.check("record_path", compile_record_xpath(path))));
}

// The path of the outermost element that repeats, or nothing.
std::string guess_xml_records(pugi::xml_node parent, std::size_t depth = 0) {
  std::set<std::string_view> names;
  for (const pugi::xml_node child : parent.children()) {
    if (child.type() == pugi::node_element && !names.insert(child.name()).second)
      return child.path();
  }
  for (const pugi::xml_node child : parent.children()) {
    std::string found = depth < limits::kValueDepth ? guess_xml_records(child, depth + 1) : "";
    if (!found.empty()) return found;
  }
  return "";
}

// `path` is empty or ends with a slash.
Status survey_element(pugi::xml_node element, const std::string& path, const std::string& name,
                      Survey& survey, std::size_t depth = 0) {
  if (depth > limits::kValueDepth)
    return invalid("the message is nested more than {} deep", limits::kValueDepth);
  const auto name_for = [&](std::string_view part) {
    return fmt::format("{}{}{}", name, name.empty() ? "" : "_", part);
  };
  for (const pugi::xml_attribute attribute : element.attributes()) {
    const std::string_view key = WEIR_TRY(checked_xml_text(attribute.name()));
    if (key.starts_with("xmlns") || key.starts_with("xsi:")) continue;
    survey.add(name_for(key), fmt::format("{}@{}", path, key),
               WEIR_TRY(checked_xml_text(attribute.value())));
  }
  if (!element.text().empty() || (!element.first_child() && !element.first_attribute())) {
    survey.add(name.empty() ? element.name() : name,
               path.empty() ? "." : path.substr(0, path.size() - 1),
               WEIR_TRY(checked_xml_text(element.text().get())));
  }
  std::map<std::string_view, std::size_t> seen;
  for (const pugi::xml_node child : element.children()) {
    if (child.type() != pugi::node_element) continue;
    const std::string_view key = WEIR_TRY(checked_xml_text(child.name()));
    const std::size_t number = ++seen[key];
    const bool repeats = number > 1 || !child.next_sibling(child.name()).empty();
    WEIR_TRY(survey_element(
        child, repeats ? fmt::format("{}{}[{}]/", path, key, number) : path + child.name() + "/",
        name_for(repeats ? fmt::format("{}_{}", key, number) : child.name()), survey, depth + 1));
  }
  return {};
}

Status survey_xml(const Settings& table, std::span<const std::string> bodies, Survey& survey) {
  std::vector<pugi::xml_document> documents(bodies.size());
  std::string path = xml_record_path(table);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    WEIR_TRY(load_xml(bodies[i], documents[i]));
    if (!path.empty()) continue;
    path = guess_xml_records(documents[i]);
    if (!path.empty()) survey.settings["record_path"] = WEIR_TRY(checked_xml_text(path));
  }
  const pugi::xpath_query records =
      WEIR_TRY(table.check("record_path", compile_record_xpath(path.empty() ? "/*" : path)));
  for (const pugi::xml_document& document : documents) {
    for (const pugi::xpath_node& record : select_in(records, document)) {
      // From the document, "." would not be the root element.
      const bool is_bare = path.empty() && !record.node().text().empty();
      WEIR_TRY(survey_element(record.node(), is_bare ? record.node().name() + std::string("/") : "",
                              "", survey));
    }
  }
  return {};
}

}  // namespace

Format xml_format() {
  return {.name = "xml",
          .help = "Paths are XPath 1.0, with prefixes as they are written.",
          .settings = {{.name = "record_path",
                        .help = "An XPath to the records. Without it, a message is one record."}},
          .make_parser = make_xml_parser,
          .survey = survey_xml,
          .checks_encoding = true};
}

}  // namespace weir::table
