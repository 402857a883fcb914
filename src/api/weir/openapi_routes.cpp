#include <map>

#include "api/routes.h"
#include "api/weir/schemas.h"
#include "base/text.h"

namespace weir::api {
namespace {

void write_content(JsonWriter& json, std::string_view body) {
  if (body.empty()) return;
  const bool is_media_type = body.find('/') != body.npos;
  json.key("content").begin_object().key(is_media_type ? body : "application/json").begin_object();
  if (!is_media_type) write_schema(json.key("schema"), body);
  json.end_object().end_object();
}

void write_parameter(JsonWriter& json, std::string_view name, std::string_view place) {
  json.begin_object().member("name", name).member("in", place).member("required", place == "path");
  write_schema(json.key("schema"), "string");
  json.end_object();
}

void write_parameters(JsonWriter& json, const Route& route) {
  const std::string path = path_of(route);
  json.key("parameters").begin_array();
  for (const std::string_view segment : split(path, '/')) {
    if (segment.starts_with('{'))
      write_parameter(json, segment.substr(1, segment.size() - 2), "path");
  }
  if (const std::size_t mark = route.pattern.find('?'); mark != route.pattern.npos) {
    for (const std::string_view name : split(route.pattern.substr(mark + 1), '&'))
      write_parameter(json, name, "query");
  }
  if (route.pattern.starts_with('~')) write_parameter(json, "Community-Id", "header");
  json.end_array();
}

void write_operation(JsonWriter& json, const Route& route) {
  const std::size_t arrow = route.bodies.find("->");
  const std::string_view request = trim(route.bodies.substr(0, arrow));
  const std::string_view reply = trim(route.bodies.substr(arrow + 2));
  json.key(fold_case(route.method)).begin_object().member("summary", route.summary);
  write_parameters(json, route);
  if (!request.empty()) {
    write_content(json.key("requestBody").begin_object(), request);
    json.end_object();
  }
  json.key("responses").begin_object();
  write_content(json.key(reply.substr(0, 3)).begin_object().member("description", "Success"),
                trim(reply.substr(3)));
  write_content(json.end_object().key("default").begin_object().member("description", "A refusal"),
                "Error");
  json.end_object().end_object().key("security").begin_array();
  const auto accept = [&](std::string_view scheme) {
    json.begin_object().key(scheme).begin_array().end_array().end_object();
  };
  if (route.access != Access::kPublic) accept("token");
  if (route.access == Access::kTokenOrSecret) accept("secret");
  json.end_array().end_object();
}

Status get_openapi_document(Call& call) {
  std::map<std::string, Routes> by_path;
  for (const Route& route : all_routes()) by_path[path_of(route)].push_back(route);

  JsonWriter json = call.reply();
  json.begin_object().member("openapi", "3.1.0");
  json.key("info").begin_object().member("title", "Weir").member("version", "1").end_object();
  json.key("servers")
      .begin_array()
      .begin_object()
      .member("url", call.exchange.origin())
      .end_object()
      .end_array();
  json.key("paths").begin_object();
  for (const auto& [path, routes] : by_path) {
    json.key(path).begin_object();
    for (const Route& route : routes) write_operation(json, route);
    json.end_object();
  }
  json.end_object().key("components").begin_object().key("securitySchemes").begin_object();
  json.key("token").begin_object().member("type", "http").member("scheme", "bearer").end_object();
  json.key("secret").begin_object().member("type", "http").member("scheme", "basic").end_object();
  write_named_schemas(json.end_object().key("schemas"));
  json.end_object().end_object();
  return {};
}

}  // namespace

Routes openapi_routes() {
  return {{"GET", "/weir/v1/openapi.json", get_openapi_document, "This document"}};
}

}  // namespace weir::api
