#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/settings.h"

namespace weir::hub {

// One table of a TOML file, read against declarations. `${NAME}` in text is replaced from the
// environment. Every error names the file, the line and the key.
class ConfigTable {
 public:
  static Result<ConfigTable> parse(std::string_view text, const std::string& file_name);

  // Fails on a key that is neither declared nor among `subtables`.
  Result<Settings> read(const SettingList& declared,
                        const std::vector<std::string_view>& subtables = {}) const;
  // Reads one key and ignores the others, for the key that decides which others there are.
  Result<Settings> peek(const Setting& declared) const;

  // [name]; empty if it is absent.
  Result<ConfigTable> table(std::string_view name) const;
  // [[name]]
  Result<std::vector<ConfigTable>> tables(std::string_view name) const;

 private:
  struct Node;
  explicit ConfigTable(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const Node> node_;
};

}  // namespace weir::hub
