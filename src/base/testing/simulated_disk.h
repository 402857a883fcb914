#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <set>

#include "base/file_system.h"

namespace weir {

// A disk in memory that keeps only the promises of FileSystem. When power returns, each unsynced
// sector, file length and folder entry has separately survived or not.
class SimulatedDisk final : public FileSystem {
 public:
  explicit SimulatedDisk(std::uint64_t seed = 0) : random_(seed) {}

  // Lets `operations` more changes through, then fails everything until power is restored.
  void cut_power_after(int operations);
  // Fails one change, after letting `operations` through. A sync that fails drops its sectors.
  void fail_once_after(int operations);
  bool has_power() const;
  // Call once every open file has been dropped.
  void restore_power();

  void set_free_bytes(std::uint64_t bytes) { free_bytes_ = bytes; }
  // Makes syncs of paths containing `part` do nothing, to show that a test would notice.
  void ignore_syncs_of(std::string part) { ignored_syncs_ = std::move(part); }
  // Runs at the start of each sync of a file, on the syncing thread.
  void on_sync(std::function<void()> hook) { on_sync_ = std::move(hook); }

  std::vector<std::string> paths_ending(std::string_view suffix) const;
  // Changes a file behind the program's back, durably.
  void tamper(const std::string& path, const std::function<void(std::string&)>& change);

  Result<std::shared_ptr<File>> create(const std::string& path) override;
  Result<std::shared_ptr<File>> open(const std::string& path) override;
  Result<std::shared_ptr<File>> lock(const std::string& path) override;
  Status rename(const std::string& from, const std::string& to) override;
  Status remove(const std::string& path) override;
  Status make_folder(const std::string& path) override;
  Status sync_folder(const std::string& path) override;
  Result<std::vector<std::string>> list(const std::string& folder) override;
  Result<std::uint64_t> free_bytes(const std::string& folder) override;

 private:
  class OpenFile;
  struct Contents {
    std::string cached;
    std::string durable;
    std::set<std::size_t> dirty_sectors;
  };
  using Names = std::map<std::string, std::shared_ptr<Contents>>;

  Status check_power() const;
  Status begin_change();
  bool ignores_sync(const std::string& path) const;
  bool coin() { return random_() % 2 == 0; }
  void write_back(Contents& contents, bool everything);

  mutable std::mutex mutex_;
  std::mt19937_64 random_;
  Names names_;
  Names durable_names_;
  std::map<std::string, std::weak_ptr<File>> locks_;
  int until_power_cut_ = -1;
  int until_failure_ = -1;
  bool powered_ = true;
  std::atomic<std::uint64_t> free_bytes_ = std::uint64_t{1} << 40;
  std::string ignored_syncs_;
  std::function<void()> on_sync_;
};

}  // namespace weir
