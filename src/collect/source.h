#pragma once

#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/settings.h"
#include "model/scalar.h"

namespace weir::collect {

// What one scan found for one tag.
struct Reading {
  Scalar value;
  std::string fault;  // Why there is no value; empty if there is one.
};

// A device or server. The runtime owns the thread, the timing, retries and status, and calls from
// one thread at a time. Making one opens no connection.
class Source {
 public:
  virtual ~Source() = default;

  // Boolean, Int64, UInt64, Single, Double or String.
  virtual TypeCode value_type(std::size_t tag) const = 0;

  // Fills in a reading for each tag, connecting first if need be. A failure means that the
  // device as a whole cannot be read. Returns promptly on `stop`.
  virtual Status scan(Time now, std::span<Reading> readings, const std::stop_token& stop) = 0;
};

// One protocol. Its settings come on top of those that every source and tag has.
struct SourceKind {
  std::string_view name;
  std::string_view help;
  SettingList settings;
  SettingList tag_settings;
  // An error names the file, line and key.
  Result<std::unique_ptr<Source>> (*make)(const Settings& source, std::span<const Settings> tags);
};

const std::vector<SourceKind>& source_kinds();

}  // namespace weir::collect
