#pragma once

#include <memory>
#include <string>

#include "base/file_system.h"

struct ssl_ctx_st;

namespace weir::api {

// What the server proves itself with, for TLS 1.2 and later. Safe to use from any thread.
class Certificate {
 public:
  // PEM files. The first may go on with the chain.
  static Result<Certificate> load(const std::string& file, const std::string& key_file);

  // The self-signed one in `folder`, made on first use for this machine's names and addresses and
  // for `host`.
  static Result<Certificate> load_or_generate(FileSystem& files, const std::string& folder,
                                              const std::string& host);

  const std::string& file() const { return file_; }
  // SHA-256, as browsers show it.
  std::string fingerprint() const;
  // `address` if the certificate is valid for it, and otherwise a name for which it is.
  std::string valid_host(const std::string& address) const;

  ssl_ctx_st* context() const { return context_.get(); }

 private:
  std::shared_ptr<ssl_ctx_st> context_;
  std::string file_;
};

}  // namespace weir::api
