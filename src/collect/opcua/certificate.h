#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/status.h"
#include "base/time.h"

struct x509_st;

namespace weir::collect::opcua {

class Certificate {
 public:
  // DER or PEM. Of a chain, the first.
  static Result<Certificate> parse(std::string_view bytes);

  std::string der() const;
  // SHA-1 in hexadecimal, which is what OPC UA products show and call the thumbprint.
  std::string fingerprint() const;
  std::string sha256() const;
  std::string subject() const;
  std::string application_uri() const;
  Time expiry() const;

  // Succeeds if it is one of `trusted`, or was issued for `host` through a chain of them.
  // kForbidden if it is unknown, and kInvalid if it is known but unfit.
  Status verify(std::span<const Certificate> trusted, const std::string& host) const;

 private:
  friend struct Identity;
  std::shared_ptr<x509_st> x509_;
};

struct Identity {
  // Each may be DER or PEM. The key is RSA, without a password.
  static Result<Identity> parse(std::string_view certificate, std::string_view private_key);
  // A new key and its self-signed certificate, as one PEM text.
  static Result<std::string> generate(const std::string& host);

  Certificate certificate;
  std::string private_key;
};

}  // namespace weir::collect::opcua
