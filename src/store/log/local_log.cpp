#include "store/log/local_log.h"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "base/crypto.h"
#include "base/limits.h"
#include "store/log/log_file.h"

namespace weir::store {
namespace {

using namespace std::chrono_literals;

// A reader passes over at most this much before its record.
constexpr std::uint64_t kMarkSpacing = 16 * limits::kKiB;
// The files whose marks stay in memory, besides the one being written.
constexpr std::size_t kMarkedFiles = 32;

using Marks = std::vector<LogMark>;

void add_mark(Marks& marks, LogMark mark) {
  if (marks.empty() || mark.offset - marks.back().offset >= kMarkSpacing) marks.push_back(mark);
}

class LocalLog final : public Log {
 public:
  LocalLog(const Environment& environment, std::string folder, std::uint64_t file_bytes)
      : environment_(environment), folder_(std::move(folder)), file_bytes_(file_bytes) {}

  Status recover(const Position& known) {
    WEIR_TRY(environment_.files.make_folder(folder_));
    end_ = known;
    for (LogFile& file : WEIR_TRY(list_log_files(environment_.files, folder_))) {
      if (file.log_id != 0) end_.log_id = file.log_id;
      files_.push_back(std::move(file));
    }
    if (known.log_id != 0 && known.log_id != end_.log_id) {
      return invalid("{} is the log of other data than the history beside it", folder_);
    }
    if (end_.log_id == 0) end_.log_id = random_word() | 1;
    end_time_ = environment_.clock.now();
    if (!files_.empty()) WEIR_TRY(find_end());

    start_epoch();
    WEIR_TRY(roll());
    // Restarts and failed writes leave files without records.
    for (auto file = files_.begin(); file != files_.end() - 1;) {
      if (file->empty()) WEIR_TRY(environment_.files.remove(file->path));
      file = file->empty() ? files_.erase(file) : file + 1;
    }
    return {};
  }

  Result<Position> append(const Position& expected_end, std::string_view payload) override {
    const std::lock_guard writing(write_mutex_);
    if (expected_end != end_) return error(Code::kConflict, "the log has moved on");
    if (!active_ || (files_.back().bytes >= file_bytes_ && !files_.back().empty())) {
      WEIR_TRY(roll());
    }
    LogFile& file = files_.back();
    const LogMark mark{end_.sequence + 1, file.bytes};
    Buffer frame;
    const Time now = environment_.clock.now();
    append_record_frame(frame, file, mark.sequence, now, payload);

    Status status = active_->write(mark.offset, frame.view());
    if (status.ok()) status = active_->sync();
    if (!status.ok()) {
      // The kernel may have dropped these pages, so a later sync of this file would prove
      // nothing. The next file starts at the same sequence, which voids whatever did land.
      static_cast<void>(active_->truncate(mark.offset));
      active_ = nullptr;
      start_epoch();
      return status;
    }

    const std::lock_guard lock(mutex_);
    add_mark(marks_[file.path], mark);
    end_time_ = file.empty() ? now : std::max(end_time_, now);
    file.bytes += frame.size();
    file.last = mark.sequence;
    return end_ = {end_.log_id, file.epoch, mark.sequence};
  }

  Result<std::vector<LogRecord>> read(std::uint64_t after, std::size_t bytes) const override {
    std::vector<LogRecord> records;
    while (records.empty()) {
      const std::optional<LogFile> file = WEIR_TRY(file_holding(after + 1));
      if (!file) break;
      const auto handle = environment_.files.open(file->path);
      if (!handle.ok()) WEIR_TRY(file_holding(after + 1));  // It may just have been trimmed.
      WEIR_TRY(handle.status());

      std::size_t taken = 0;
      WEIR_TRY(scan_log_file(
          reporter(*file), **handle, *file, WEIR_TRY(mark_before(**handle, *file, after + 1)),
          [&](LogMark mark, Time time, std::string_view payload) {
            if (mark.sequence <= after) return true;
            records.push_back(
                {{file->log_id, file->epoch, mark.sequence}, time, std::string(payload)});
            taken += payload.size() + sizeof(LogRecord);
            return taken < bytes;
          }));
      after = file->last;
    }
    return records;
  }

  Position start() const override {
    const std::lock_guard lock(mutex_);
    return start_locked();
  }

  Position end() const override {
    const std::lock_guard lock(mutex_);
    return end_;
  }

  Result<Position> position_of(std::uint64_t sequence) const override {
    const std::optional<LogFile> file = WEIR_TRY(file_holding(sequence));
    WEIR_CHECK(file);
    return Position{file->log_id, file->epoch, sequence};
  }

  std::optional<Position> surviving(const Position& position) const override {
    const std::lock_guard lock(mutex_);
    if (position.log_id != end_.log_id || position < start_locked()) return std::nullopt;
    for (auto file = files_.rbegin(); file != files_.rend(); ++file) {
      if (file->empty() || position < Position{end_.log_id, file->epoch, file->first}) continue;
      return std::min(position, Position{end_.log_id, file->epoch, file->last});
    }
    return start_locked();
  }

  Status trim(const Retention& retention, std::uint64_t needed_after) override {
    const std::lock_guard writing(write_mutex_);
    const Time now = environment_.clock.now();
    // Only whole files are dropped, so a quiet log must roll too.
    const Ticks longest_open = std::clamp<Ticks>(retention.age / 8, 1s, 1h);
    if (!files_.back().empty() && abs(now - rolled_at_) > longest_open) WEIR_TRY(roll());

    std::uint64_t total = 0;
    for (const LogFile& file : files_) total += file.bytes;
    while (files_.size() > 1 && files_[0].last <= needed_after) {
      const Ticks age = now - files_[1].previous_time;
      if (age <= retention.age && (total <= retention.bytes || age <= Retention::kAlwaysKept))
        break;
      total -= files_[0].bytes;
      WEIR_TRY(drop_oldest());
    }
    return {};
  }

 private:
  DamagedRange reporter(const LogFile& file) const {
    return [this, &file](std::uint64_t begin, std::uint64_t end, std::string_view consequence) {
      environment_.damage.report(file.path, begin, end, consequence);
    };
  }

  Status find_end() {
    LogFile& file = files_.back();
    const auto handle = WEIR_TRY(environment_.files.open(file.path));
    // A killed process can leave records that are written but not synced.
    WEIR_TRY(handle->sync());
    Position found{end_.log_id, file.previous_epoch, file.first - 1};
    if (file.log_id != 0) end_time_ = file.previous_time;
    if (files_.size() > 1 && file.log_id == 0) found.epoch = files_.end()[-2].epoch;
    WEIR_TRY(scan_log_file(reporter(file), *handle, file, {file.first, 0},
                           [&](LogMark mark, Time time, std::string_view /*payload*/) {
                             end_time_ =
                                 mark.sequence == file.first ? time : std::max(end_time_, time);
                             add_mark(marks_[file.path], mark);
                             found = {end_.log_id, file.epoch, mark.sequence};
                             return true;
                           }));
    if (found.sequence >= end_.sequence) end_ = found;
    file.last = end_.sequence;
    if (!file.empty()) end_.epoch = file.epoch;
    epoch_ = file.epoch;

    for (LogFile& each : files_) {
      // A file without a header must not make the one before it look old.
      if (each.log_id == 0) each.previous_time = environment_.clock.now();
      each.log_id = end_.log_id;
    }
    return {};
  }

  // From the clock, so that a restored copy of the log does not repeat an epoch of the original.
  void start_epoch() {
    const auto now =
        std::chrono::floor<std::chrono::milliseconds>(environment_.clock.now() - kUnixEpoch);
    epoch_ = std::max({epoch_ + 1, end_.epoch + 1,
                       static_cast<std::uint64_t>(std::max<std::int64_t>(now.count(), 0))});
  }

  Status roll() {
    // If this fails the new file may exist all the same, so the old one can take no more records.
    active_ = nullptr;
    LogFile file{.first = end_.sequence + 1,
                 .last = end_.sequence,
                 .epoch = epoch_,
                 .log_id = end_.log_id,
                 .previous_epoch = end_.epoch,
                 .previous_time = end_time_};
    rolled_at_ = environment_.clock.now();
    active_ = WEIR_TRY(create_log_file(environment_.files, folder_, file));

    const std::lock_guard lock(mutex_);
    files_.push_back(std::move(file));
    forget_old_marks();
    return {};
  }

  Status drop_oldest() {
    const LogFile file = files_.front();
    {
      const std::lock_guard lock(mutex_);
      marks_.erase(file.path);
      files_.pop_front();
    }
    Status status = environment_.files.remove(file.path);
    if (!status.ok() && status.code() != Code::kNotFound) {
      const std::lock_guard lock(mutex_);
      files_.push_front(file);
      return status;
    }
    // One at a time, so that a crash cannot leave a hole.
    return environment_.files.sync_folder(folder_);
  }

  Position start_locked() const {
    return {end_.log_id, files_[0].previous_epoch, files_[0].first - 1};
  }

  Result<std::optional<LogFile>> file_holding(std::uint64_t sequence) const {
    const std::lock_guard lock(mutex_);
    if (sequence < files_[0].first)
      return error(Code::kGone, "the log no longer holds that record");
    const auto file = std::ranges::lower_bound(files_, sequence, {}, &LogFile::last);
    return file == files_.end() ? std::nullopt : std::optional(*file);
  }

  Result<LogMark> mark_before(const File& handle, const LogFile& file,
                              std::uint64_t sequence) const {
    const LogMark file_start{file.first, 0};
    if (sequence == file.first) return file_start;
    std::unique_lock lock(mutex_);
    if (!marks_.contains(file.path)) {
      lock.unlock();
      Marks marks;
      WEIR_TRY(scan_log_file(reporter(file), handle, file, file_start,
                             [&](LogMark mark, Time /*time*/, std::string_view /*payload*/) {
                               add_mark(marks, mark);
                               return true;
                             }));
      lock.lock();
      forget_old_marks();
      marks_.emplace(file.path, std::move(marks));
    }
    const Marks& marks = marks_.at(file.path);
    const auto after = std::ranges::upper_bound(marks, sequence, {}, &LogMark::sequence);
    return after == marks.begin() ? file_start : after[-1];
  }

  void forget_old_marks() const {
    while (marks_.size() > kMarkedFiles) marks_.erase(marks_.begin());
  }

  const Environment environment_;
  const std::string folder_;
  const std::uint64_t file_bytes_;

  std::mutex write_mutex_;
  std::shared_ptr<File> active_;  // Null when the last file must not be written again.
  std::uint64_t epoch_ = 0;       // For the next file.
  Time end_time_;                 // The newest in the last file that has records.
  Time rolled_at_;

  // These change only under both mutexes, apart from marks that readers add.
  mutable std::mutex mutex_;
  std::deque<LogFile> files_;
  Position end_;
  mutable std::map<std::string, Marks> marks_;  // By path, so oldest first.
};

}  // namespace

Result<std::unique_ptr<Log>> open_local_log(const Environment& environment,
                                            const std::string& folder, std::uint64_t file_bytes,
                                            const Position& known) {
  auto log = std::make_unique<LocalLog>(environment, folder, file_bytes);
  WEIR_TRY(log->recover(known));
  return log;
}

}  // namespace weir::store
