#include "base/testing/simulated_disk.h"

#include <algorithm>

namespace weir {
namespace {

// Far smaller than a real sector, so that the small records of tests get torn too.
constexpr std::size_t kSectorBytes = 32;

bool is_in(const std::string& folder, const std::string& path) {
  return path.substr(0, path.rfind('/')) == folder;
}

}  // namespace

class SimulatedDisk::OpenFile final : public File {
 public:
  OpenFile(SimulatedDisk& disk, std::string path, std::shared_ptr<Contents> contents)
      : disk_(disk), path_(std::move(path)), contents_(std::move(contents)) {}

  Status read(std::uint64_t offset, std::size_t size, Buffer& out) const override {
    const std::lock_guard lock(disk_.mutex_);
    WEIR_TRY(disk_.check_power());
    const std::string_view bytes = contents_->cached;
    out.append(bytes.substr(std::min(offset, bytes.size()), size));
    return {};
  }

  Result<std::uint64_t> size() const override {
    const std::lock_guard lock(disk_.mutex_);
    WEIR_TRY(disk_.check_power());
    return contents_->cached.size();
  }

  Status write(std::uint64_t offset, std::string_view bytes) override {
    const std::lock_guard lock(disk_.mutex_);
    WEIR_TRY(disk_.check_power());
    Status status = disk_.begin_change();
    if (!status.ok()) bytes = bytes.substr(0, disk_.random_() % (bytes.size() + 1));
    std::string& cached = contents_->cached;
    cached.resize(std::max(cached.size(), offset + bytes.size()));
    cached.replace(offset, bytes.size(), bytes);
    for (std::size_t sector = offset / kSectorBytes; sector * kSectorBytes < offset + bytes.size();
         ++sector) {
      contents_->dirty_sectors.insert(contents_->dirty_sectors.end(), sector);
    }
    return status;
  }

  Status truncate(std::uint64_t size) override {
    const std::lock_guard lock(disk_.mutex_);
    WEIR_TRY(disk_.begin_change());
    contents_->cached.resize(size);
    return {};
  }

  Status sync() override {
    if (disk_.on_sync_) disk_.on_sync_();
    const std::lock_guard lock(disk_.mutex_);
    WEIR_TRY(disk_.check_power());
    Status status = disk_.begin_change();
    if (!disk_.ignores_sync(path_)) disk_.write_back(*contents_, status.ok());
    return status;
  }

 private:
  SimulatedDisk& disk_;
  std::string path_;
  std::shared_ptr<Contents> contents_;
};

void SimulatedDisk::write_back(Contents& contents, bool everything) {
  const std::string& cached = contents.cached;
  if (everything || coin()) contents.durable.resize(cached.size());
  const std::size_t end = std::min(cached.size(), contents.durable.size());
  everything |= coin();
  for (const std::size_t sector : std::exchange(contents.dirty_sectors, {})) {
    const std::size_t start = sector * kSectorBytes;
    if (start >= end || !(everything || coin())) continue;
    const std::size_t size = std::min(kSectorBytes, end - start);
    contents.durable.replace(start, size, cached, start, size);
  }
}

Status SimulatedDisk::check_power() const {
  return powered_ ? Status() : Status(Code::kUnavailable, "the disk has no power");
}

Status SimulatedDisk::begin_change() {
  const auto is_due = [](auto& countdown) {
    if (countdown < 0) return false;
    return countdown-- == 0;
  };
  if (is_due(until_power_cut_)) powered_ = false;
  WEIR_TRY(check_power());
  if (is_due(until_failure_)) return {Code::kUnavailable, "the disk failed"};
  return {};
}

bool SimulatedDisk::ignores_sync(const std::string& path) const {
  return !ignored_syncs_.empty() && path.find(ignored_syncs_) != std::string::npos;
}

void SimulatedDisk::cut_power_after(int operations) {
  const std::lock_guard lock(mutex_);
  until_power_cut_ = operations;
}

void SimulatedDisk::fail_once_after(int operations) {
  const std::lock_guard lock(mutex_);
  until_failure_ = operations;
}

bool SimulatedDisk::has_power() const {
  const std::lock_guard lock(mutex_);
  return powered_;
}

void SimulatedDisk::restore_power() {
  const std::lock_guard lock(mutex_);
  std::erase_if(durable_names_,
                [&](const auto& entry) { return !names_.contains(entry.first) && coin(); });
  for (const auto& [path, contents] : names_) {
    if (coin()) durable_names_[path] = contents;
  }
  names_.clear();
  for (auto& [path, contents] : durable_names_) {
    write_back(*contents, false);
    // A half-done rename leaves two names, which must not share later changes.
    contents = std::make_shared<Contents>(Contents{contents->durable, contents->durable, {}});
    names_[path] = contents;
  }
  powered_ = true;
  until_power_cut_ = until_failure_ = -1;
}

std::vector<std::string> SimulatedDisk::paths_ending(std::string_view suffix) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> paths;
  for (const auto& [path, contents] : names_) {
    if (path.ends_with(suffix)) paths.push_back(path);
  }
  return paths;
}

void SimulatedDisk::tamper(const std::string& path,
                           const std::function<void(std::string&)>& change) {
  const std::lock_guard lock(mutex_);
  Contents& contents = *names_.at(path);
  change(contents.cached);
  contents.durable = contents.cached;
}

Result<std::shared_ptr<File>> SimulatedDisk::create(const std::string& path) {
  const std::lock_guard lock(mutex_);
  WEIR_TRY(begin_change());
  names_[path] = std::make_shared<Contents>();
  return std::make_shared<OpenFile>(*this, path, names_[path]);
}

Result<std::shared_ptr<File>> SimulatedDisk::open(const std::string& path) {
  const std::lock_guard lock(mutex_);
  WEIR_TRY(check_power());
  if (!names_.contains(path)) return error(Code::kNotFound, "{} does not exist", path);
  return std::make_shared<OpenFile>(*this, path, names_[path]);
}

Result<std::shared_ptr<File>> SimulatedDisk::lock(const std::string& path) {
  const std::lock_guard lock(mutex_);
  if (!locks_[path].expired()) return error(Code::kConflict, "{} is locked", path);
  auto file = std::make_shared<OpenFile>(*this, path, std::make_shared<Contents>());
  locks_[path] = file;
  return file;
}

Status SimulatedDisk::rename(const std::string& from, const std::string& to) {
  const std::lock_guard lock(mutex_);
  WEIR_TRY(begin_change());
  names_[to] = names_.at(from);
  names_.erase(from);
  return {};
}

Status SimulatedDisk::remove(const std::string& path) {
  const std::lock_guard lock(mutex_);
  WEIR_TRY(begin_change());
  return names_.erase(path) == 1 ? Status() : error(Code::kNotFound, "{} does not exist", path);
}

Status SimulatedDisk::make_folder(const std::string& /*path*/) {
  const std::lock_guard lock(mutex_);
  return check_power();
}

Status SimulatedDisk::sync_folder(const std::string& path) {
  const std::lock_guard lock(mutex_);
  WEIR_TRY(begin_change());
  if (ignores_sync(path + "/.")) return {};
  std::erase_if(durable_names_, [&](const auto& entry) { return is_in(path, entry.first); });
  for (const auto& entry : names_) {
    if (is_in(path, entry.first)) durable_names_.insert(entry);
  }
  return {};
}

Result<std::vector<std::string>> SimulatedDisk::list(const std::string& folder) {
  const std::lock_guard lock(mutex_);
  WEIR_TRY(check_power());
  std::vector<std::string> names;
  for (const auto& [path, contents] : names_) {
    if (is_in(folder, path)) names.push_back(path.substr(folder.size() + 1));
  }
  return names;
}

Result<std::uint64_t> SimulatedDisk::free_bytes(const std::string& /*folder*/) {
  return free_bytes_.load();
}

}  // namespace weir
