#include "collect/opcua/certificate.h"

#include <fmt/format.h>
#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <array>

#include "base/crypto.h"
#include "base/text.h"

namespace weir::collect::opcua {
namespace {

template <typename T, typename Free>
std::unique_ptr<T, Free> freed_by(T* object, Free free) {
  return {object, free};
}

template <typename Write>
std::string written_by(const Write& write) {
  const auto memory = freed_by(BIO_new(BIO_s_mem()), BIO_free);
  write(memory.get());
  char* bytes = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(memory.get(), &bytes));
  return size == 0 ? "" : std::string(bytes, size);
}

std::string digest_of(const X509* x509, const EVP_MD* kind) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  X509_digest(x509, kind, digest.data(), &size);
  return fmt::format("{:02X}", fmt::join(digest.begin(), digest.begin() + size, ""));
}

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

}  // namespace

Result<Certificate> Certificate::parse(std::string_view bytes) {
  X509* x509 = nullptr;
  if (bytes.find("-----BEGIN CERTIFICATE") == bytes.npos) {
    const unsigned char* next = unsigned_bytes(bytes);
    if (!bytes.empty()) x509 = d2i_X509(nullptr, &next, std::ssize(bytes));
  } else {
    const auto text =
        freed_by(BIO_new_mem_buf(bytes.data(), static_cast<int>(bytes.size())), BIO_free);
    x509 = PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr);
  }
  ERR_clear_error();
  if (x509 == nullptr) return invalid("it is not a certificate in DER or PEM form");
  Certificate certificate;
  certificate.x509_.reset(x509, X509_free);
  return certificate;
}

std::string Certificate::der() const {
  return written_by([&](BIO* out) { i2d_X509_bio(out, x509_.get()); });
}

std::string Certificate::fingerprint() const { return digest_of(x509_.get(), EVP_sha1()); }
std::string Certificate::sha256() const { return digest_of(x509_.get(), EVP_sha256()); }

std::string Certificate::subject() const {
  return written_by([&](BIO* out) {
    X509_NAME_print_ex(out, X509_get_subject_name(x509_.get()), 0, XN_FLAG_RFC2253);
  });
}

std::string Certificate::application_uri() const {
  const auto names = freed_by(static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(
                                  x509_.get(), NID_subject_alt_name, nullptr, nullptr)),
                              GENERAL_NAMES_free);
  for (int i = 0; i < sk_GENERAL_NAME_num(names.get()); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(names.get(), i);
    if (name->type != GEN_URI) continue;
    return written_by([&](BIO* out) { ASN1_STRING_print(out, name->d.uniformResourceIdentifier); });
  }
  return "";
}

Time Certificate::expiry() const {
  std::tm end{};
  if (ASN1_TIME_to_tm(X509_get0_notAfter(x509_.get()), &end) != 1) return kMinTime;
  return kUnixEpoch + std::chrono::seconds(timegm(&end));
}

Status Certificate::verify(std::span<const Certificate> trusted, const std::string& host) const {
  const auto store = freed_by(X509_STORE_new(), X509_STORE_free);
  for (const Certificate& each : trusted) {
    // Whoever trusted this very certificate has vouched for it, under any host name.
    if (X509_cmp(each.x509_.get(), x509_.get()) == 0) return {};
    // Servers' own certificates may say that they sign others, but are trusted only for themselves.
    if (each.application_uri().empty()) X509_STORE_add_cert(store.get(), each.x509_.get());
  }
  const auto check = freed_by(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  X509_STORE_CTX_init(check.get(), store.get(), x509_.get(), nullptr);
  X509_VERIFY_PARAM* terms = X509_STORE_CTX_get0_param(check.get());
  X509_VERIFY_PARAM_set_flags(terms, X509_V_FLAG_PARTIAL_CHAIN);
  if (X509_VERIFY_PARAM_set1_ip_asc(terms, host.c_str()) != 1) {
    X509_VERIFY_PARAM_set1_host(terms, host.data(), host.size());
  }
  const bool is_valid = X509_verify_cert(check.get()) == 1;
  ERR_clear_error();
  if (is_valid) return {};
  const bool has_issuer = sk_X509_num(X509_STORE_CTX_get0_chain(check.get())) > 1;
  return {has_issuer ? Code::kInvalid : Code::kForbidden,
          X509_verify_cert_error_string(X509_STORE_CTX_get_error(check.get()))};
}

Result<Identity> Identity::parse(std::string_view certificate, std::string_view private_key) {
  Identity identity{WEIR_TRY(Certificate::parse(certificate))};
  EVP_PKEY* decoded = nullptr;
  const auto decoder = freed_by(OSSL_DECODER_CTX_new_for_pkey(&decoded, nullptr, nullptr, "RSA",
                                                              EVP_PKEY_KEYPAIR, nullptr, nullptr),
                                OSSL_DECODER_CTX_free);
  const unsigned char* next = unsigned_bytes(private_key);
  std::size_t left = private_key.size();
  OSSL_DECODER_from_data(decoder.get(), &next, &left);
  const auto key = freed_by(decoded, EVP_PKEY_free);
  const bool matches =
      key && X509_check_private_key(identity.certificate.x509_.get(), key.get()) == 1;
  ERR_clear_error();
  if (!key) return invalid("its key is not an RSA key in DER or PEM form, without a password");
  if (!matches) return invalid("its key belongs to another certificate");
  identity.private_key = written_by([&](BIO* out) { i2d_PrivateKey_bio(out, key.get()); });
  return identity;
}

Result<std::string> Identity::generate(const std::string& host) {
  // The most that Basic256Sha256 asks for, and all that small controllers manage.
  constexpr std::size_t kKeyBits = 2048;
  constexpr int kValidDays = 3650;
  // A controller's clock may be well behind.
  constexpr int kBackdatedDays = 30;
  const auto key = freed_by(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", kKeyBits), EVP_PKEY_free);
  const auto owned = freed_by(X509_new(), X509_free);
  X509* x509 = owned.get();
  bool ok = key && X509_set_version(x509, X509_VERSION_3) && X509_set_pubkey(x509, key.get());
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(x509), random_word());
  X509_time_adj_ex(X509_getm_notBefore(x509), -kBackdatedDays, 0, nullptr);
  X509_time_adj_ex(X509_getm_notAfter(x509), kValidDays, 0, nullptr);

  X509_NAME* name = X509_get_subject_name(x509);
  const std::string common_name = ("Weir@" + host).substr(0, 64);
  for (const auto& [part, text] : {std::pair("CN", common_name.c_str()), {"O", "Weir"}}) {
    ok = ok &&
         X509_NAME_add_entry_by_txt(name, part, MBSTRING_UTF8, unsigned_bytes(text), -1, -1, 0);
  }
  ok = ok && X509_set_issuer_name(x509, name);

  X509V3_CTX context{};
  X509V3_set_ctx(&context, x509, x509, nullptr, nullptr, 0);
  const std::string names = fmt::format("URI:urn:weir:{},DNS:{}", random_guid(), host);
  for (const auto& [kind, text] :
       {std::pair(NID_subject_alt_name, names.c_str()),
        {NID_basic_constraints, "critical,CA:FALSE"},
        {NID_key_usage,
         "critical,digitalSignature,nonRepudiation,keyEncipherment,dataEncipherment,keyCertSign"},
        {NID_ext_key_usage, "clientAuth,serverAuth"},
        {NID_subject_key_identifier, "hash"},
        {NID_authority_key_identifier, "keyid:always"}}) {
    const auto extension =
        freed_by(X509V3_EXT_conf_nid(nullptr, &context, kind, text), X509_EXTENSION_free);
    ok = ok && extension && X509_add_ext(x509, extension.get(), -1);
  }
  if (!ok || X509_sign(x509, key.get(), EVP_sha256()) == 0) {
    return error(Code::kUnavailable, "cannot make a certificate for host {}", quote(host));
  }
  return written_by([&](BIO* out) {
    PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
    PEM_write_bio_X509(out, x509);
  });
}

}  // namespace weir::collect::opcua
