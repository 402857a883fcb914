#include "api/omf/data.h"
#include "api/omf/definitions.h"
#include "api/routes.h"
#include "base/limits.h"
#include "base/text.h"

namespace weir::api {
namespace {

using omf::sds_id;
using store::Definer;

// The allowed value that the header holds. One that is absent gives `preset`, if there is one.
Result<std::string_view> omf_header(const Call& call, std::string_view name,
                                    std::initializer_list<std::string_view> allowed,
                                    std::optional<std::string_view> preset = std::nullopt) {
  const std::string_view given = trim(call.exchange.header(name));
  if (given.empty() && preset) return *preset;
  for (const std::string_view each : allowed) {
    if (same_word(each, given)) return each;
  }
  return invalid("the header {} is {}; it must be one of: {}", name,
                 given.empty() ? "missing" : quote(given), join(allowed, ", "));
}

Status create_omf_types(Call& call, const std::vector<Json>& items) {
  return call.space->define(call.principal, [&](Definer& definer) -> Status {
    const TypeLookup find_type = [&](std::string_view id) {
      const auto found = checked(definer.find_type(id), id, definer.permits(), Permission::kRead);
      return found.ok() ? (*found)->definition : nullptr;
    };
    for (const Json& item : items) {
      if (const TypePtr type = WEIR_TRY(omf::read_omf_type(item, find_type)))
        WEIR_TRY(definer.ensure_type(type));
    }
    return {};
  });
}

Status delete_omf_types(Call& call, std::vector<std::string> ids) {
  return call.space->define(call.principal, [&](Definer& definer) {
    // In rounds, since one may be in use by another that comes later.
    for (;;) {
      Status refusal;
      const auto is_gone = [&](const std::string& id) {
        const Status status = definer.find_type(id) ? definer.delete_type(id) : Status();
        if (!status.ok()) refusal = status;
        return status.ok();
      };
      if (std::erase_if(ids, is_gone) == 0 || ids.empty()) return refusal;
    }
  });
}

Status create_containers(Call& call, const Json& body) {
  std::vector<omf::Container> containers;
  for (const Json& item : body.items()) containers.emplace_back(item);
  WEIR_TRY(body.status());
  return call.space->define(call.principal, [&](Definer& definer) -> Status {
    for (const omf::Container& container : containers) {
      const store::StreamHandle existing = definer.find_stream(container.id());
      const auto stored =
          definer.put_stream(container.applied_to(existing ? existing->definition : Stream()));
      if (!stored.ok()) return stored.status().with_context("container " + quote(container.id()));
    }
    return {};
  });
}

Status apply_omf_definitions(Call& call, const Json& body, bool is_type, bool is_deletion) {
  if (!body.is_array()) body.fail("expected an array of items");
  WEIR_TRY(body.status());
  if (!is_deletion)
    return is_type ? create_omf_types(call, body.items()) : create_containers(call, body);
  std::vector<std::string> ids;
  for (const Json& item : body.items()) {
    ids.push_back(sds_id(item["id"].text()));
    if (ids.back().empty()) item["id"].fail("an item needs an id");
  }
  WEIR_TRY(body.status());
  return is_type ? delete_omf_types(call, std::move(ids))
                 : call.space->delete_streams(call.principal, ids);
}

Status take_omf_message(Call& call) {
  const std::string_view kind =
      WEIR_TRY(omf_header(call, "messagetype", {"type", "container", "data"}));
  WEIR_TRY(omf_header(call, "messageformat", {"json"}));
  WEIR_TRY(omf_header(call, "omfversion", {"1.0", "1.1", "1.2"}));
  const bool is_deletion =
      WEIR_TRY(omf_header(call, "action", {"create", "update", "delete"}, "create")) == "delete";
  const bool is_gzip =
      WEIR_TRY(omf_header(call, "compression", {"gzip", "none"}, "none")) == "gzip";
  const std::size_t limit =
      kind == "data" ? limits::kInflatedBodyBytes : limits::kDefinitionBodyBytes;
  const std::string_view body = WEIR_TRY(is_gzip ? call.body(limit, "gzip") : call.body(limit));

  if (kind == "data") {
    const Operation operation = is_deletion ? Operation::kRemove : Operation::kUpdate;
    WEIR_TRY(call.write_afresh(
        [&] { return omf::read_omf_data(body, operation, *call.space, call.principal); }));
  } else {
    WEIR_TRY(apply_omf_definitions(call, Json::parse(body), kind == "type", is_deletion));
  }
  call.reply(202).begin_object().member("Operation-Id", call.exchange.operation_id()).end_object();
  return {};
}

}  // namespace

Routes omf_routes() {
  return {{"POST", "~/omf", take_omf_message,
           "Applies an OMF message, as the headers messagetype, messageformat, omfversion, action "
           "and compression describe it",
           "object[] -> 202 object"}};
}

}  // namespace weir::api
