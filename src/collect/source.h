#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/file_system.h"
#include "base/settings.h"
#include "model/scalar.h"
#include "model/tag.h"

namespace weir::store {
class Namespace;
}

namespace weir::collect {

// What a source found for one tag.
struct Reading {
  std::uint32_t tag = 0;  // In the order of `add_tag`.
  // One that tag::make_type takes, or kEmpty without a value. Every number that a Double holds
  // exactly is one, so that correcting a tag's width, or scaling it, keeps its stream.
  TypeCode type = TypeCode::kEmpty;
  Scalar value;  // An array is JSON text.
  tag::Quality quality = tag::Quality::kGood;
  bool is_initial = false;        // A tag that has a value keeps it, and has its status checked.
  bool keyed_by_arrival = false;  // The source's time is kept, but is not to be the key.
  std::string reason;             // Why the quality is not Good.
  std::optional<Time> source_time;
  std::optional<Time> arrival;  // Without it, the end of the scan.

  static Reading fault(std::uint32_t tag, std::string reason) {
    return {.tag = tag, .quality = tag::Quality::kBad, .reason = std::move(reason)};
  }
};

// The Double with the same shortest digits, so 0.1f is 0.1. It converts back exactly.
double widen(float value);

// What a running source may use.
struct Site {
  FileSystem& files;
  const Clock& clock;
  std::string data_folder;
};

struct Scan {
  const Site& site;
  store::Namespace& space;
  std::stop_token stop;
  std::vector<Reading> readings;
  // Times that the device said it had dropped changes.
  std::uint64_t overflows = 0;
  // Spent waiting for changes, which is no part of the scan time.
  std::chrono::steady_clock::duration waited{};
  // Something that works now but needs attention.
  std::string warning;
};

// A device or server. The runtime owns the thread, the timing, back-off and status, and calls from
// one thread at a time. Making one opens no connection.
class Source {
 public:
  enum class Pace {
    kPolled,      // `scan` reads the tags of one poll rate, when they are due.
    kSubscribed,  // `scan` is called without pause, and waits briefly for changes to any tag.
    kSet,         // `scan` is called once, and then users set the values.
  };

  virtual ~Source() = default;
  virtual Pace pace() const { return Pace::kPolled; }

  // Gives the type of the tag's readings, or kEmpty if only the device can say. An error names the
  // place and key. All calls come before the first scan.
  virtual Result<TypeCode> add_tag(const Settings& tag, Ticks poll) = 0;

  // Adds readings, connecting first if need be. A failure means that the device as a whole cannot
  // be read; readings added before it still count. Returns promptly on `scan.stop`.
  virtual Status scan(Ticks poll, Scan& scan) = 0;

  // The last readings could not be stored, so a source that reports only changes must start over.
  virtual void report_all_again() {}
};

// One protocol. Its settings come on top of those that every source and tag has.
struct SourceKind {
  std::string_view name;
  std::string_view help;
  SettingList settings;
  SettingList tag_settings;
  // Paths are relative to `folder`. An error names the place and key.
  Result<std::unique_ptr<Source>> (*make)(const Settings& source, const std::string& folder);
  // False for a source that writes whole streams to `Scan::space` by itself.
  bool has_tags = true;
};

// The `make` of a source that has no settings of its own.
template <typename Plain>
Result<std::unique_ptr<Source>> make_plain(const Settings& /*source*/,
                                           const std::string& /*folder*/) {
  return std::make_unique<Plain>();
}

const std::vector<SourceKind>& source_kinds();

}  // namespace weir::collect
