#include <iostream>

#include "base/text.h"
#include "cli/collect_commands.h"
#include "collect/opcua/certificate_folder.h"
#include "collect/opcua/explore.h"
#include "hub/tag_sheet.h"

namespace weir::cli {
namespace {

namespace opcua = collect::opcua;

struct OpcUaOptions {
  std::string data_folder = "weir-data";
  std::optional<std::string> fingerprint;
  bool is_confirmed = false;
  bool renews = false;
  bool uses_semicolons = false;
  opcua::BrowseOptions browse{.root = "i=85"};

  opcua::CertificateFolder certificates() const { return {real_file_system(), data_folder}; }
};

void print_certificate(const opcua::Certificate& certificate) {
  fmt::print(
      "Subject:      {}\nApplication:  {}\nExpires:      {}\nFingerprint:  {}\nSHA-256:      {}\n",
      certificate.subject(), certificate.application_uri(), format_time(certificate.expiry()),
      certificate.fingerprint(), certificate.sha256());
}

Status confirm_certificate(const opcua::Certificate& certificate, const OpcUaOptions& options) {
  if (options.fingerprint) return check_fingerprint(certificate, *options.fingerprint);
  if (options.is_confirmed) return {};
  fmt::print("Is that the fingerprint which the server itself shows? [y/N] ");
  std::fflush(stdout);
  std::string answer;
  std::getline(std::cin, answer);
  if (same_word(trim(answer), "y") || same_word(trim(answer), "yes")) return {};
  return invalid("it was not trusted; answer y, or give --fingerprint or --yes");
}

Status trust_server(const std::string& url, const OpcUaOptions& options) {
  Settings source("", "the arguments");
  WEIR_TRY(source.read(opcua::Login::settings(), {{"url", url}}));
  const opcua::Certificate certificate =
      WEIR_TRY(fetch_certificate(WEIR_TRY(opcua::Login::read(source, ""))));
  print_certificate(certificate);
  WEIR_TRY(confirm_certificate(certificate, options));
  fmt::print("Trusted, as {}\n", WEIR_TRY(options.certificates().trust(certificate)));
  return {};
}

Status show_own_certificate(const OpcUaOptions& options) {
  const opcua::CertificateFolder folder = options.certificates();
  print_certificate(WEIR_TRY(options.renews ? folder.renew() : folder.identity()).certificate);
  fmt::print("File:         {}\n", folder.public_file());
  return {};
}

Status browse_server(const SourceOptions& source, const OpcUaOptions& options) {
  const opcua::Login login = WEIR_TRY(opcua::Login::read(WEIR_TRY(source.read()), ""));
  const SystemClock clock;
  const collect::Site site{real_file_system(), clock, options.data_folder};
  const auto found = std::make_shared<hub::SourceDefinition>(hub::SourceDefinition{{{"name", ""}}});
  for (const Cells& tag : WEIR_TRY(browse(login, site, options.browse))) found->tags.add(tag);
  fmt::print("{}", hub::write_tag_sheet({found}, options.uses_semicolons ? ';' : ','));
  fmt::print(stderr, "Found {} tag(s).\n", found->tags.size());
  return {};
}

}  // namespace

void add_opcua_commands(const Command& weir) {
  auto& options = weir.keep<OpcUaOptions>();
  const std::string example = "weir opcua trust opc.tcp://192.0.2.20 --data /var/lib/weir";
  const Command group = weir.add("opcua", "Trust and explore OPC UA servers", example);
  const auto add = [&](const std::string& name, const std::string& help, const std::string& line) {
    return group.add(name, help, line)
        .option("--data DIR", options.data_folder, "The hub's data folder; default weir-data");
  };

  auto& url = weir.keep<std::string>();
  add("trust", "Show a server's certificate, and add it to the trust list", example)
      .required("URL", url, "opc.tcp://HOST:PORT")
      .option("--fingerprint HEX", options.fingerprint,
              "Trust it, unasked, only if it has this one")
      .option("--yes", options.is_confirmed, "Trust it unasked")
      .run([&] { return trust_server(url, options); });

  add("certificate", "Show the hub's own certificate, which servers must trust",
      "weir opcua certificate")
      .option("--renew", options.renews, "Replace it; every server must then trust the new one")
      .run([&] { return show_own_certificate(options); });

  const Command browse =
      add("browse",
          "Write the variables of a subtree as a tag list; WEIR_SOURCE_PASSWORD gives a password",
          "weir opcua browse opc.tcp://192.0.2.20 --prefix line1. > line1.csv");
  const SourceOptions& source = SourceOptions::declare(browse, opcua::Login::settings());
  browse.option("--root NODE", options.browse.root, "Where to start; default the Objects folder")
      .option("--depth N", options.browse.depth, "Levels to go down; default 64")
      .option("--prefix TEXT", options.browse.prefix, "Goes before each tag's name")
      .option("--semicolons", options.uses_semicolons, "For a spreadsheet that uses decimal commas")
      .run([&] { return browse_server(source, options); });
}

}  // namespace weir::cli
