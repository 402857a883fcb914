#include "api/http/certificate.h"

#include <fmt/format.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <set>

#include "base/crypto.h"
#include "base/input.h"
#include "base/logging.h"

namespace weir::api {
namespace {

constexpr int kValidDays = 3650;

template <auto Free, typename Object>
auto owned(Object* object) {
  return std::unique_ptr<Object, decltype(Free)>(object, Free);
}

Status openssl_failure(std::string_view what) {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return invalid("{}: {}", what, reason != nullptr ? reason : "it is not usable");
}

std::string alternative_names(const std::string& host) {
  std::array<char, NI_MAXHOST> text{};
  std::set<std::string> names{"DNS:localhost", "IP:127.0.0.1", "IP:::1"};
  if (::gethostname(text.data(), text.size() - 1) == 0)
    names.insert(fmt::format("DNS:{}", text.data()));
  if (!owned<ASN1_OCTET_STRING_free>(a2i_IPADDRESS(host.c_str()))) names.insert("DNS:" + host);
  ifaddrs* first = nullptr;
  ::getifaddrs(&first);
  const auto interfaces = owned<::freeifaddrs>(first);
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr != nullptr &&
        ::getnameinfo(each->ifa_addr, sizeof(sockaddr_in6), text.data(), text.size(), nullptr, 0,
                      NI_NUMERICHOST) == 0) {
      const std::string_view address = text.data();
      names.insert(fmt::format("IP:{}", address.substr(0, address.find('%'))));
    }
  }
  return fmt::format("{}", fmt::join(names, ","));
}

template <typename Write>
std::string pem_of(Write write) {
  const auto memory = owned<BIO_free>(BIO_new(BIO_s_mem()));
  write(memory.get());
  char* bytes = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(memory.get(), &bytes));
  return {bytes, size};
}

Status generate_certificate(FileSystem& files, const std::string& folder, const std::string& host) {
  const auto key = owned<EVP_PKEY_free>(EVP_EC_gen("P-256"));
  const auto certificate = owned<X509_free>(X509_new());
  X509* made = certificate.get();
  X509_set_version(made, X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(made), random_word() >> 1);
  // From well before now, since a plant's clocks often disagree.
  X509_time_adj_ex(X509_getm_notBefore(made), -kValidDays, 0, nullptr);
  X509_time_adj_ex(X509_getm_notAfter(made), kValidDays, 0, nullptr);
  const std::string name = "Weir " + random_guid();
  X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
  X509_set_issuer_name(made, X509_get_subject_name(made));
  X509_set_pubkey(made, key.get());
  const std::pair<int, std::string> extensions[] = {{NID_subject_alt_name, alternative_names(host)},
                                                    {NID_basic_constraints, "critical,CA:FALSE"},
                                                    {NID_ext_key_usage, "serverAuth"}};
  for (const auto& [kind, value] : extensions) {
    const auto extension =
        owned<X509_EXTENSION_free>(X509V3_EXT_conf_nid(nullptr, nullptr, kind, value.c_str()));
    if (!extension || X509_add_ext(made, extension.get(), -1) != 1) return openssl_failure(value);
  }
  if (X509_sign(made, key.get(), EVP_sha256()) == 0) return openssl_failure("signing");

  WEIR_TRY(files.make_folder(folder));
  WEIR_TRY(replace_file(files, folder, "key.pem", pem_of([&](BIO* out) {
                          PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr,
                                                   nullptr);
                        })));
  return replace_file(files, folder, "certificate.pem",
                      pem_of([&](BIO* out) { PEM_write_bio_X509(out, made); }));
}

}  // namespace

Result<Certificate> Certificate::load(const std::string& file, const std::string& key_file) {
  // For a plainer message than OpenSSL's.
  for (const std::string& path : {file, key_file}) WEIR_TRY(read_input(path));
  Certificate loaded;
  loaded.file_ = std::filesystem::absolute(file);
  loaded.context_ = owned<SSL_CTX_free>(SSL_CTX_new(TLS_server_method()));
  SSL_CTX* context = loaded.context();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_read_ahead(context, 1);
  // Otherwise an encrypted key makes OpenSSL wait at the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context, file.c_str()) != 1)
    return openssl_failure(file + " is not a PEM certificate");
  if (SSL_CTX_use_PrivateKey_file(context, key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return openssl_failure(fmt::format("{} is not the unencrypted PEM key of {}", key_file, file));
  }
  return loaded;
}

Result<Certificate> Certificate::load_or_generate(FileSystem& files, const std::string& folder,
                                                  const std::string& host) {
  const std::string file = folder + "/certificate.pem";
  if (files.open(file).status().code() == Code::kNotFound) {
    WEIR_TRY(generate_certificate(files, folder, host).with_context("making a certificate"));
    inform("made a self-signed certificate; give clients a copy of {}", file);
  }
  return load(file, folder + "/key.pem");
}

std::string Certificate::fingerprint() const {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  X509_digest(SSL_CTX_get0_certificate(context()), EVP_sha256(), digest.data(), nullptr);
  return fmt::format("{:02X}", fmt::join(digest, ":"));
}

std::string Certificate::valid_host(const std::string& address) const {
  X509* certificate = SSL_CTX_get0_certificate(context());
  if (X509_check_ip_asc(certificate, address.c_str(), 0) == 1) return address;
  const auto names = owned<GENERAL_NAMES_free>(static_cast<GENERAL_NAMES*>(
      X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)));
  for (int i = 0; i < sk_GENERAL_NAME_num(names.get()); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(names.get(), i);
    if (name->type == GEN_DNS)
      return reinterpret_cast<const char*>(ASN1_STRING_get0_data(name->d.dNSName));
  }
  return address;
}

}  // namespace weir::api
