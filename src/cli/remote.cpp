#include "cli/remote.h"

#include <filesystem>

#include "base/input.h"
#include "base/text.h"

namespace weir::cli {
namespace {

constexpr std::array kUsualFolders{"weir-data", "/var/lib/weir"};
constexpr std::string_view kUsualUrl = "http://127.0.0.1:5590";

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// What a hub wrote into its data folder: its URL, and then the certificate to trust.
std::string address_line(const std::string& folder, std::size_t line) {
  const auto text = read_input(folder + "/address");
  const auto lines = split(text.ok() ? *text : std::string_view(), '\n');
  return line < lines.size() ? std::string(lines[line]) : "";
}

std::string url_in(const std::string& folder) { return address_line(folder, 0); }

std::string with_numeric_localhost(std::string url) {
  while (url.ends_with('/')) url.pop_back();
  const std::size_t at = url.find("//localhost:");
  return at == url.npos ? url : url.replace(at + 2, 9, "127.0.0.1");
}

// The folder must name the same address, or any server could ask for another hub's secret.
std::string folder_of_hub_at(const std::string& url) {
  for (const char* folder : kUsualFolders) {
    if (url_in(folder) == url) return folder;
  }
  if (url.find("//127.0.0.1:") == url.npos && url.find("//[::1]:") == url.npos) return "";
  const auto reply =
      link::HttpClient().send({.url = url + "/identity/.well-known/openid-configuration"});
  const std::string folder = reply.ok() ? Json::parse(reply->body)["weir_data_folder"].text() : "";
  return !folder.empty() && url_in(folder) == url ? folder : "";
}

Status read_administrator(const std::string& folder, client::Account& account) {
  const Json admin = Json::parse(WEIR_TRY(read_input(folder + "/admin.json")));
  account.client_id = admin["client_id"].text();
  account.client_secret = admin["client_secret"].text();
  return admin.status().with_context(folder + "/admin.json");
}

}  // namespace

const Remote& Remote::declare(const Command& command) {
  auto& remote = command.keep<Remote>();
  client::Account& given = remote.given_;
  command.option("--url URL", given.url, "The hub; default WEIR_URL, or the one on this machine")
      .option("--data DIR", remote.data_folder_,
              "A local hub's data folder, for its address and admin.json")
      .option("--tenant ID", given.tenant, "Default: default")
      .option("--namespace ID", given.space, "Default: default")
      .option("--community ID", given.community, "Read streams that are shared with this community")
      .option("--ca-file FILE", given.ca_file, "The certificate to trust for an https URL");
  return remote;
}

Remote Remote::of_data_folder(std::string folder) {
  Remote remote;
  remote.data_folder_ = std::move(folder);
  return remote;
}

std::string Remote::usual_data_folder() {
  std::error_code unreadable;
  for (const char* folder : kUsualFolders) {
    if (std::filesystem::exists(folder, unreadable)) return folder;
  }
  return kUsualFolders.front();
}

Result<client::Account> Remote::account() const {
  client::Account account = given_;
  account.client_id = environment_value("WEIR_CLIENT_ID");
  account.client_secret = environment_value("WEIR_CLIENT_SECRET");
  if (account.client_id.empty() != account.client_secret.empty()) {
    return invalid("set both WEIR_CLIENT_ID and WEIR_CLIENT_SECRET, or neither");
  }
  if (account.url.empty() && data_folder_.empty()) account.url = environment_value("WEIR_URL");
  for (const char* usual : kUsualFolders) {
    if (account.url.empty()) account.url = url_in(data_folder_.empty() ? usual : data_folder_);
  }
  if (account.url.empty() && !data_folder_.empty()) {
    return invalid("no hub is running on {}, or this user may not read that folder", data_folder_);
  }
  if (account.url.empty()) account.url = kUsualUrl;
  if (account.url.find("://") == account.url.npos) account.url.insert(0, "http://");

  const std::string folder =
      !data_folder_.empty() ? data_folder_ : folder_of_hub_at(with_numeric_localhost(account.url));
  if (folder.empty()) return account;
  if (account.ca_file.empty()) account.ca_file = address_line(folder, 1);
  if (account.client_id.empty()) WEIR_TRY(read_administrator(folder, account));
  return account;
}

}  // namespace weir::cli
