#include "client/raw_json.h"

#include <simdjson.h>

#include "base/text.h"

namespace weir::client {
namespace {

namespace ondemand = simdjson::ondemand;

// The parser's own exceptions keep the walks below short; none leaves this function.
template <typename Parts, typename Walk>
Result<Parts> split_document(std::string& json, Walk walk) try {
  json.reserve(json.size() + simdjson::SIMDJSON_PADDING);
  ondemand::parser parser;
  ondemand::document document = parser.iterate(json.data(), json.size(), json.capacity());
  Parts parts;
  WEIR_TRY(walk(document, parts));
  return parts;
} catch (const simdjson::simdjson_error& cause) {
  return invalid("{}", cause.what());
}

std::string_view raw_text(ondemand::value value) {
  return trim(simdjson::to_json_string(value).value());
}

Result<Operation> parse_operation(std::string_view name) {
  for (const Operation known : {Operation::kUpdate, Operation::kInsert, Operation::kReplace,
                                Operation::kRemove, Operation::kRemoveWindow}) {
    if (same_word(name, operation_name(known))) return known;
  }
  if (same_word(name, "Delete")) return Operation::kRemove;
  if (same_word(name, "DeleteWindow")) return Operation::kRemoveWindow;
  return invalid("{} is not a known operation", quote(name));
}

Status split_entry(ondemand::object members, UpdatesPage& page) {
  UpdatesPage::Entry& entry = page.entries.emplace_back();
  entry.first = page.events.size();
  for (ondemand::field member : members) {
    const std::string_view name = member.unescaped_key();
    if (same_word(name, "resourceId")) {
      entry.id = member.value().get_string().value();
    } else if (same_word(name, "operation")) {
      entry.operation = WEIR_TRY(parse_operation(member.value().get_string()));
    } else if (same_word(name, "events")) {
      for (ondemand::value event : member.value().get_array())
        page.events.push_back(raw_text(event));
    } else if (name == "deletedTypeId") {
      entry.deleted_type_id = member.value().get_string().value();
    } else if (name == "endsStream") {
      entry.ends_stream = true;
    }
  }
  entry.count = page.events.size() - entry.first;
  if (entry.operation != Operation::kRemoveWindow || entry.count == 2) return {};
  return invalid("a RemoveWindow has {} events, not a start and an end", entry.count);
}

}  // namespace

Result<std::vector<RawMember>> split_object(std::string& json) {
  return split_document<std::vector<RawMember>>(json, [](auto& document, auto& members) {
    for (ondemand::field member : document.get_object()) {
      std::string name(member.unescaped_key().value());
      members.push_back({std::move(name), raw_text(member.value())});
    }
    return Status();
  });
}

Result<std::vector<std::string_view>> split_array(std::string& json) {
  return split_document<std::vector<std::string_view>>(json, [](auto& document, auto& items) {
    for (ondemand::value item : document.get_array()) items.push_back(raw_text(item));
    return Status();
  });
}

Result<UpdatesPage> split_updates(std::string& json) {
  return split_document<UpdatesPage>(json, [](ondemand::document& document, UpdatesPage& page) {
    for (ondemand::field member : document.get_object()) {
      const std::string_view name = member.unescaped_key();
      if (same_word(name, "bookmark")) page.bookmark = member.value().get_string().value();
      if (!same_word(name, "data")) continue;
      for (ondemand::object entry : member.value().get_array()) WEIR_TRY(split_entry(entry, page));
    }
    return page.bookmark.empty() ? invalid("the updates have no bookmark") : Status();
  });
}

}  // namespace weir::client
