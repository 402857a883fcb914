#include "collect/opcua/certificate_folder.h"

#include <unistd.h>

#include <array>
#include <mutex>

#include "base/input.h"

namespace weir::collect::opcua {
namespace {

constexpr const char* kIdentityFile = "identity.pem";
constexpr const char* kPublicFile = "certificate.der";

// Sources that start together must end up with the same certificate.
std::mutex identity_mutex;

}  // namespace

std::string CertificateFolder::public_file() const { return folder_ + "/" + kPublicFile; }

Result<Identity> CertificateFolder::identity() const {
  const std::lock_guard lock(identity_mutex);
  const std::string path = folder_ + "/" + kIdentityFile;
  const Result<Buffer> pem = read_file(files_, path);
  if (pem.status().code() == Code::kNotFound) return make_identity();
  WEIR_TRY(pem.status());
  return Identity::parse(pem->view(), pem->view()).with_context(path);
}

Result<Identity> CertificateFolder::renew() const {
  const std::lock_guard lock(identity_mutex);
  return make_identity();
}

Result<Identity> CertificateFolder::make_identity() const {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const std::string pem = WEIR_TRY(Identity::generate(host.data()));
  Identity identity = WEIR_TRY(Identity::parse(pem, pem));
  WEIR_TRY(files_.make_folder(folder_));
  WEIR_TRY(replace_file(files_, folder_, kPublicFile, identity.certificate.der()));
  WEIR_TRY(replace_file(files_, folder_, kIdentityFile, pem));
  return identity;
}

Result<std::vector<Certificate>> CertificateFolder::trusted() const {
  std::vector<Certificate> certificates;
  const auto names = files_.list(trust_folder());
  if (names.status().code() == Code::kNotFound) return certificates;
  WEIR_TRY(names.status());
  for (const std::string& name : *names) {
    // Whatever else lies there trusts no one, and must not stop the sources.
    const Result<std::string> bytes = read_input(trust_folder() + "/" + name);
    if (!bytes.ok()) continue;
    if (auto parsed = Certificate::parse(*bytes); parsed.ok()) certificates.push_back(*parsed);
  }
  return certificates;
}

Result<std::string> CertificateFolder::trust(const Certificate& certificate) const {
  const std::string name = certificate.fingerprint() + ".der";
  WEIR_TRY(files_.make_folder(trust_folder()));
  WEIR_TRY(replace_file(files_, trust_folder(), name, certificate.der()));
  return trust_folder() + "/" + name;
}

}  // namespace weir::collect::opcua
