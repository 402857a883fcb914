#include "api/weir/collect_routes.h"
#include "base/crypto.h"
#include "base/text.h"
#include "collect/modbus/test_read.h"
#include "collect/opcua/certificate_folder.h"
#include "collect/opcua/explore.h"

// Looks at a source's device, with the source's settings, without storing anything.
namespace weir::api {
namespace {

namespace opcua = collect::opcua;

constexpr std::string_view kObjectsFolder = "i=85";

struct Probe {
  Settings settings;
  std::string folder;  // That paths in the settings are relative to.
};

Result<Probe> probe_of(Call& call, std::string_view type) {
  const hub::SourceSet::View view = WEIR_TRY(call.hub.sources().view(call.principal));
  const auto found = hub::find_source(view.current, call.arguments[0]);
  if (found == view.current.end()) return hub::no_such_source(call.arguments[0]);
  const hub::SourceDefinition& source = **found;
  const hub::SourceSchema& schema = *WEIR_TRY(hub::SourceSchema::of(source.settings));
  if (schema.kind.name != type)
    return invalid("source {} is not of type {}", quote(source.name()), type);
  Probe probe{Settings("", "source " + quote(source.name())), view.file.folder};
  WEIR_TRY(probe.settings.read(schema.source, source.settings));
  return probe;
}

Result<opcua::Login> login_of(Call& call) {
  const Probe probe = WEIR_TRY(probe_of(call, "opcua"));
  return opcua::Login::read(probe.settings, probe.folder);
}

collect::Site site_of(const Call& call) {
  return {real_file_system(), call.hub.clock(), call.server.data_folder};
}

opcua::CertificateFolder certificates_of(const Call& call) {
  return {real_file_system(), call.server.data_folder};
}

Status read_registers(Call& call) {
  namespace modbus = collect::modbus;
  modbus::Device device =
      WEIR_TRY(modbus::Device::make(WEIR_TRY(probe_of(call, "modbus")).settings));
  const modbus::Span span =
      WEIR_TRY(modbus::parse_register(call.query.get("register").value_or("")));
  const modbus::Interpretations rows = WEIR_TRY(modbus::interpret(device, span));
  JsonWriter json = call.reply();
  json.begin_array();
  for (const auto& row : rows) json.texts(row);
  json.end_array();
  return {};
}

Status list_child_nodes(Call& call) {
  const opcua::Login login = WEIR_TRY(login_of(call));
  const auto children = WEIR_TRY(
      opcua::children_of(login, site_of(call), call.query.get("node").value_or(kObjectsFolder)));
  JsonWriter json = call.reply();
  json.begin_array();
  for (const auto& [tag, is_variable] : children) {
    json.begin_object().member("variable", is_variable).key("tag").begin_object();
    for (const auto& [key, text] : tag) json.member(key, text);
    json.end_object().end_object();
  }
  json.end_array();
  return {};
}

Status list_variables(Call& call) {
  const opcua::Login login = WEIR_TRY(login_of(call));
  const auto tags =
      WEIR_TRY(opcua::browse(login, site_of(call),
                             {.root = std::string(call.query.get("node").value_or(kObjectsFolder)),
                              .prefix = std::string(call.query.get("prefix").value_or(""))}));
  JsonWriter json = call.reply();
  json.begin_array();
  for (const Cells& tag : tags) {
    json.begin_object();
    for (const auto& [key, text] : tag) json.member(key, text);
    json.end_object();
  }
  json.end_array();
  return {};
}

// Leaves the object open.
JsonWriter& begin_certificate(JsonWriter& json, const opcua::Certificate& certificate) {
  json.begin_object().member("subject", as_utf8(certificate.subject()));
  json.member("application", as_utf8(certificate.application_uri()));
  json.member("expires", certificate.expiry()).member("fingerprint", certificate.fingerprint());
  return json.member("sha256", certificate.sha256());
}

Status show_certificates(Call& call) {
  const opcua::Login login = WEIR_TRY(login_of(call));
  const opcua::Certificate server = WEIR_TRY(opcua::fetch_certificate(login));
  const opcua::CertificateFolder folder = certificates_of(call);
  const Status trusted = server.verify(WEIR_TRY(folder.trusted()), login.host);
  const opcua::Certificate own =
      WEIR_TRY(login.application ? login.application->load() : folder.identity()).certificate;
  JsonWriter json = call.reply();
  begin_certificate(json.begin_object().key("server"), server).member("trusted", trusted.ok());
  json.member_or_null("fault", trusted.code() == Code::kInvalid ? as_utf8(trusted.message()) : "");
  begin_certificate(json.end_object().key("own"), own).member("der", encode_base64(own.der()));
  json.end_object().end_object();
  return {};
}

Status trust_certificate(Call& call) {
  const opcua::Login login = WEIR_TRY(login_of(call));
  const Json body = WEIR_TRY(call.json_body());
  const std::string fingerprint = body["fingerprint"].text();
  WEIR_TRY(body.status());
  const opcua::Certificate server = WEIR_TRY(opcua::fetch_certificate(login));
  WEIR_TRY(opcua::check_fingerprint(server, fingerprint));
  WEIR_TRY(certificates_of(call).trust(server));
  return call.no_content();
}

}  // namespace

Routes probe_routes() {
  return {
      {"GET", "/weir/v1/sources/{source}/registers?register", read_registers,
       "Reads a Modbus address and its neighbours in every type and byte order",
       "-> 200 string[][]"},
      {"GET", "/weir/v1/sources/{source}/nodes?node", list_child_nodes,
       "Lists what is directly under an OPC UA node", "-> 200 object[]"},
      {"GET", "/weir/v1/sources/{source}/variables?node&prefix", list_variables,
       "Gives a tag for each variable at or under an OPC UA node", "-> 200 object[]"},
      {"GET", "/weir/v1/sources/{source}/certificates", show_certificates,
       "Gives the certificates of an OPC UA server and of the hub"},
      {"POST", "/weir/v1/sources/{source}/trust", trust_certificate,
       "Trusts an OPC UA server's certificate, if it has the given fingerprint", "object -> 204"},
  };
}

}  // namespace weir::api
