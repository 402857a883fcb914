#include "api/weir/collect_routes.h"
#include "api/weir/settings_json.h"
#include "base/text.h"

namespace weir::api {
namespace {

using hub::SourceDefinition;
using SourceView = hub::SourceSet::View;

Result<SourceDefinition> source_in(const hub::SourceDefinitions& sources, const Call& call) {
  const auto found = hub::find_source(sources, call.arguments[0]);
  if (found == sources.end()) return hub::no_such_source(call.arguments[0]);
  return **found;
}

Result<SourceDefinition> current_source(Call& call) {
  return source_in(WEIR_TRY(call.hub.sources().view(call.principal)).current, call);
}

Result<Cells> tag_in(const SourceDefinition& source, const Call& call) {
  if (auto tag = source.tags.find(call.arguments[1])) return *std::move(tag);
  return error(Code::kNotFound, "source {} has no tag {}", quote(source.name()),
               quote(call.arguments[1]));
}

void put_source(SourceView& view, SourceDefinition source) {
  const auto index = hub::find_source(view.current, source.name()) - view.current.begin();
  if (index == std::ssize(view.current)) view.current.emplace_back();
  view.current[index] = std::make_shared<SourceDefinition>(std::move(source));
}

// Only an administrator gets as far as sending a body.
Result<Json> settings_body(Call& call) {
  WEIR_TRY(call.principal.authorize(Right::kAdminister, std::nullopt));
  return call.json_body();
}

void write_source(JsonWriter& json, const SourceDefinition& source, const SourceView& view) {
  const auto in_file = hub::find_source(view.file.sources, source.name());
  write_settings(json.begin_object().key("settings").begin_object(), source.schema().source,
                 source.settings);
  json.end_object().member("tags", source.tags.size());
  json.member("origin", in_file == view.file.sources.end() ? "api"
                        : **in_file == source              ? "file"
                                                           : "file and api");
  json.end_object();
}

Status reply_with_source(Call& call, int status) {
  const SourceView view = WEIR_TRY(call.hub.sources().view(call.principal));
  const SourceDefinition source = WEIR_TRY(source_in(view.current, call));
  JsonWriter json = call.reply(status);
  write_source(json, source, view);
  return {};
}

Status reply_with_tag(Call& call, int status) {
  const SourceDefinition source = WEIR_TRY(current_source(call));
  const Cells tag = WEIR_TRY(tag_in(source, call));
  JsonWriter json = call.reply(status);
  write_settings(json.begin_object(), source.schema().tag, tag);
  json.end_object();
  return {};
}

Status list_sources(Call& call) {
  const SourceView view = WEIR_TRY(call.hub.sources().view(call.principal));
  JsonWriter json = call.reply();
  json.begin_array();
  for (const auto& source : view.current) write_source(json, *source, view);
  json.end_array();
  return {};
}

Status get_source(Call& call) { return reply_with_source(call, 200); }

// Applies a PUT or PATCH to `source`, which is empty for a new one.
Status read_source(const Json& body, bool is_patch, SourceDefinition& source) {
  Cells typed = source.settings;
  if (body["type"].present()) typed["type"] = body["type"].text();
  const hub::SourceSchema& schema = *WEIR_TRY(hub::SourceSchema::of(typed));
  if (!is_patch) {
    // No reply shows a secret, so a client cannot be expected to send it back.
    std::erase_if(source.settings, [&](const auto& cell) {
      const Setting* setting = find_setting(schema.source, cell.first);
      return cell.first != "name" && (setting == nullptr || !setting->secret);
    });
  }
  WEIR_TRY(read_settings(body, schema.source, source.settings, "tag"));
  if (body["tag"].present()) source.tags = {};
  for (const Json& item : body["tag"].items()) {
    Cells tag;
    WEIR_TRY(read_settings(item, schema.tag, tag));
    if (!tag.contains("name")) item.fail("a tag needs a name");
    source.tags.add(tag);
  }
  return body.status();
}

Status edit_source(Call& call) {
  const Json body = WEIR_TRY(settings_body(call));
  const bool is_patch = call.exchange.method() == "PATCH";
  const auto report =
      WEIR_TRY(call.hub.sources().edit(call.principal, [&](SourceView& view) -> Status {
        Result<SourceDefinition> old = source_in(view.current, call);
        if (is_patch) WEIR_TRY(old.status());
        SourceDefinition source =
            old.ok() ? *std::move(old) : SourceDefinition{{{"name", call.arguments[0]}}};
        WEIR_TRY(read_source(body, is_patch, source));
        WEIR_TRY(name_from_path(source.settings, call.arguments[0]));
        put_source(view, std::move(source));
        return {};
      }));
  return reply_with_source(call, report.added.empty() ? 200 : 201);
}

Status delete_source(Call& call) {
  WEIR_TRY(call.hub.sources().edit(call.principal, [&](SourceView& view) -> Status {
    WEIR_TRY(source_in(view.current, call));
    view.current.erase(hub::find_source(view.current, call.arguments[0]));
    return {};
  }));
  return call.no_content();
}

Status delete_changes(Call& call) {
  WEIR_TRY(call.hub.sources().edit(call.principal, [&](SourceView& view) -> Status {
    put_source(
        view,
        WEIR_TRY(source_in(view.file.sources, call).with_context("in the configuration file")));
    return {};
  }));
  return call.no_content();
}

Status list_source_tags(Call& call) {
  const SourceDefinition source = WEIR_TRY(current_source(call));
  JsonWriter json = call.reply();
  json.begin_array();
  for (const Cells& tag : source.tags) {
    write_settings(json.begin_object(), source.schema().tag, tag);
    json.end_object();
    WEIR_TRY(call.exchange.flush_if_large());
  }
  json.end_array();
  return {};
}

Status get_source_tag(Call& call) { return reply_with_tag(call, 200); }

// `change` gives the tag's new settings, or none to remove it.
Status change_tag(
    Call& call,
    const std::function<Result<std::optional<Cells>>(const SourceDefinition&)>& change) {
  return status_of(call.hub.sources().edit(call.principal, [&](SourceView& view) -> Status {
    SourceDefinition source = WEIR_TRY(source_in(view.current, call));
    std::optional<Cells> tag = WEIR_TRY(change(source));
    source.tags = source.tags.edited({{fold_case(call.arguments[1]), std::move(tag)}});
    put_source(view, std::move(source));
    return {};
  }));
}

Status edit_source_tag(Call& call) {
  const Json body = WEIR_TRY(settings_body(call));
  bool is_new = false;
  WEIR_TRY(change_tag(call, [&](const SourceDefinition& source) -> Result<std::optional<Cells>> {
    Result<Cells> old = tag_in(source, call);
    is_new = !old.ok();
    Cells tag = call.exchange.method() == "PATCH" ? WEIR_TRY(old) : Cells();
    WEIR_TRY(read_settings(body, source.schema().tag, tag));
    WEIR_TRY(name_from_path(tag, call.arguments[1]));
    return std::optional(tag);
  }));
  return reply_with_tag(call, is_new ? 201 : 200);
}

Status delete_source_tag(Call& call) {
  WEIR_TRY(change_tag(call, [&](const SourceDefinition& source) -> Result<std::optional<Cells>> {
    WEIR_TRY(tag_in(source, call));
    return std::optional<Cells>();
  }));
  return call.no_content();
}

}  // namespace

Routes source_edit_routes() {
  constexpr std::string_view kSource = "/weir/v1/sources/{source}";
  constexpr std::string_view kTag = "/weir/v1/sources/{source}/tags/{tag}";
  constexpr std::string_view kObjects = "object -> 200 object";
  return {
      {"GET", "/weir/v1/sources", list_sources, "The settings of every source", "-> 200 object[]"},
      {"GET", kSource, get_source, "A source's settings"},
      {"PUT", kSource, edit_source, "Creates a source or replaces its settings", kObjects},
      {"PATCH", kSource, edit_source, "Changes some of a source's settings", kObjects},
      {"DELETE", kSource, delete_source, "Deletes a source; its history stays", "-> 204"},
      {"DELETE", "/weir/v1/sources/{source}/changes", delete_changes,
       "Returns a source to what the configuration file says", "-> 204"},
      {"GET", "/weir/v1/sources/{source}/tags", list_source_tags, "The settings of a source's tags",
       "-> 200 object[]"},
      {"GET", kTag, get_source_tag, "A tag's settings"},
      {"PUT", kTag, edit_source_tag, "Creates a tag or replaces its settings", kObjects},
      {"PATCH", kTag, edit_source_tag, "Changes some of a tag's settings", kObjects},
      {"DELETE", kTag, delete_source_tag, "Deletes a tag; its history stays", "-> 204"},
  };
}

}  // namespace weir::api
