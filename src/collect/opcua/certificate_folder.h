#pragma once

#include <vector>

#include "base/file_system.h"
#include "collect/opcua/certificate.h"

namespace weir::collect::opcua {

// The hub's own certificate and its trust list, in `opcua` under the data folder. Each call reads
// the files anew, so a change takes effect at the next connection. Safe to call from any thread.
class CertificateFolder {
 public:
  CertificateFolder(FileSystem& files, const std::string& data_folder)
      : files_(files), folder_(data_folder + "/opcua") {}

  // Made when it is first needed, and then kept until `renew`.
  Result<Identity> identity() const;
  Result<Identity> renew() const;
  // The certificate without its key, to hand to servers.
  std::string public_file() const;

  Result<std::vector<Certificate>> trusted() const;
  // Gives the file that now holds it.
  Result<std::string> trust(const Certificate& certificate) const;

 private:
  Result<Identity> make_identity() const;
  std::string trust_folder() const { return folder_ + "/trusted"; }

  FileSystem& files_;
  std::string folder_;
};

}  // namespace weir::collect::opcua
