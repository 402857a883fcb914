#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/environment.h"
#include "store/log/log.h"

namespace weir::store {

// A record's place in its file.
struct LogMark {
  std::uint64_t sequence = 0;
  std::uint64_t offset = 0;
};

// What is known about one file of a local log. It holds the records from `first` to `last`, all
// of one epoch; anything else in it is the remains of a failed write.
struct LogFile {
  std::string path;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint64_t epoch = 0;
  std::uint64_t bytes = 0;

  // From its header. Zero if both copies of that are damaged.
  std::uint64_t log_id = 0;
  std::uint64_t previous_epoch = 0;  // That of the record before `first`.
  Time previous_time;                // No record of the file before is newer.

  bool empty() const { return last < first; }
};

// Fills in `path` and `bytes`, and leaves the file durable.
Result<std::shared_ptr<File>> create_log_file(FileSystem& files, const std::string& folder,
                                              LogFile& file);

// Gives `first` and `epoch`, if that is the name of a log file.
std::optional<LogFile> parse_log_name(std::string_view name);
// Needs `bytes`.
Status read_log_header(const File& handle, LogFile& file);

// The files of a log, oldest first. The last one's `last` is not known until it is scanned.
Result<std::vector<LogFile>> list_log_files(FileSystem& files, const std::string& folder);

void append_record_frame(Buffer& out, const LogFile& file, std::uint64_t sequence, Time time,
                         std::string_view payload);

// Visits intact records from `from` on, until `visit` returns false, and reports the damage that
// it passes. A `last` of UINT64_MAX means that the end is unknown.
using LogVisitor = std::function<bool(LogMark, Time, std::string_view payload)>;
using DamagedRange = std::function<void(std::uint64_t begin, std::uint64_t end, std::string_view)>;
Status scan_log_file(const DamagedRange& report, const File& handle, const LogFile& file,
                     LogMark from, const LogVisitor& visit);

}  // namespace weir::store
