#include "collect/opcua/login.h"

#include <filesystem>

#include "base/address.h"
#include "base/input.h"
#include "base/text.h"

namespace weir::collect::opcua {
namespace {

constexpr std::uint16_t kOpcUaPort = 4840;
constexpr std::string_view kOpcUaScheme = "opc.tcp";

Result<std::optional<Login::Files>> read_files(const Settings& source, std::string_view certificate,
                                               std::string_view key, const std::string& folder) {
  if (source.has(certificate) != source.has(key)) {
    return source.blame(source.has(key) ? key : certificate,
                        fmt::format("{} and {} go together", certificate, key));
  }
  if (!source.has(key)) return std::optional<Login::Files>();
  const std::filesystem::path base(folder);
  const Login::Files files{base / source.text(certificate), base / source.text(key)};
  WEIR_TRY(source.check(certificate, files.load()));
  return std::optional(files);
}

}  // namespace

const std::vector<std::string_view>& secure_policies() {
  static const std::vector<std::string_view> names{"Aes256_Sha256_RsaPss", "Aes128_Sha256_RsaOaep",
                                                   "Basic256Sha256"};
  return names;
}

Result<Identity> Login::Files::load() const {
  const std::string bytes = WEIR_TRY(read_input(certificate));
  return Identity::parse(bytes, WEIR_TRY(read_input(private_key))).with_context(certificate);
}

const SettingList& Login::settings() {
  using Kind = Setting::Kind;
  static const SettingList settings{
      {.name = "url",
       .help = "`opc.tcp://HOST:PORT`, perhaps with a path; the port defaults to 4840.",
       .required = true},
      {.name = "security",
       .preset = "encrypt",
       .help = "`encrypt` also signs. Weir never falls back to less than this.",
       .choices = {"encrypt", "sign", "none"}},
      {.name = "policy",
       .help = "Without it, the first of these that the server offers.",
       .choices = secure_policies()},
      {.name = "username", .help = "Without this or `user_certificate`, the login is anonymous."},
      {.name = "password", .help = "Best given as `${NAME}`.", .secret = true},
      {"plain_password", Kind::kBoolean, "false",
       "Allows sending the password unencrypted to a server that takes it no other way."},
      {.name = "user_certificate", .help = "A DER or PEM file to log in with."},
      {.name = "user_key", .help = "The file of its private key."},
      {.name = "certificate",
       .help = "A DER or PEM file to use instead of the hub's own certificate."},
      {.name = "private_key", .help = "The file of its private key."},
      {"allow_expired", Kind::kBoolean, "false",
       "Goes on with a server whose own, trusted certificate has expired."},
      {"timeout",
       Kind::kDuration,
       "5s",
       "How long to wait for a connection or a reply.",
       false,
       {},
       100,
       600'000},
  };
  return settings;
}

Result<Login> Login::read(const Settings& source, const std::string& folder) {
  const std::string_view url = trim(source.text("url"));
  const std::size_t path = std::min(url.find('/', kOpcUaScheme.size() + 3), url.size());
  const Address address =
      WEIR_TRY(source.check("url", parse_url(url.substr(0, path), kOpcUaScheme, kOpcUaPort)));
  const std::string& security = source.text("security");
  Login login{.url = fmt::format("{}://{}{}", kOpcUaScheme, address.text(), url.substr(path)),
              .host = address.host,
              .security = security == "none"   ? Security::kNone
                          : security == "sign" ? Security::kSign
                                               : Security::kEncrypt,
              .policies = secure_policies(),
              .timeout = source.get<Ticks>("timeout"),
              .username = source.find<std::string>("username"),
              .password = source.find<std::string>("password").value_or(""),
              .allows_plain_password = source.get<bool>("plain_password"),
              .allows_expired = source.get<bool>("allow_expired")};
  if (source.has("policy")) {
    if (login.security == Security::kNone) return source.blame("policy", "security is none");
    std::erase_if(login.policies, [&](auto name) { return name != source.text("policy"); });
  }
  if (login.security == Security::kNone) login.policies = {"None"};
  login.user = WEIR_TRY(read_files(source, "user_certificate", "user_key", folder));
  login.application = WEIR_TRY(read_files(source, "certificate", "private_key", folder));
  if (source.has("password") && !login.username)
    return source.blame("password", "needs a username");
  if (login.username && login.user) {
    return source.blame("username", "give either this or user_certificate");
  }
  return login;
}

}  // namespace weir::collect::opcua
