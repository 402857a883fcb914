#include "store/system_log.h"

#include "base/compression.h"
#include "base/limits.h"
#include "base/logging.h"
#include "store/log/local_log.h"

namespace weir::store {
namespace {

constexpr std::size_t kFileBytes = 256 * limits::kKiB;

// The numbers are part of the file format. A snapshot is a kClear and then a kPut of each key.
enum class Action : std::uint8_t { kPut = 0, kRemove = 1, kClear = 2 };

void put_edit(Buffer& out, Action action, std::string_view key = "", std::string_view value = "") {
  out.append(static_cast<char>(action));
  put_text(out, key);
  put_text(out, value);
}

}  // namespace

Result<std::unique_ptr<SystemLog>> SystemLog::open(const Environment& environment,
                                                   const std::string& folder) {
  auto system = std::make_unique<SystemLog>();
  system->log_ = WEIR_TRY(open_local_log(environment, folder, kFileBytes));
  WEIR_TRY(
      replay(*system->log_, system->log_->start().sequence, [&](const LogRecord& record) -> Status {
        Buffer plain;
        WEIR_TRY(decompress(record.payload, plain));
        ByteReader reader(plain.view());
        WEIR_TRY(system->apply(reader.text()));
        system->previous_edits_ = reader.rest();
        system->bytes_since_snapshot_ += plain.size();
        return system->apply(reader.rest());
      }));
  return system;
}

Status SystemLog::commit(const std::vector<Edit>& edits) {
  Buffer encoded;
  for (const auto& [key, value] : edits) {
    put_edit(encoded, value ? Action::kPut : Action::kRemove, key, value.value_or(""));
  }
  const std::lock_guard writing(write_mutex_);
  WEIR_TRY(append(encoded.str()));
  WEIR_TRY(apply(encoded.view()));
  if (bytes_since_snapshot_ > kFileBytes + 4 * snapshot_bytes_) {
    // The edits are safe already, and the next commit tries again.
    if (const Status status = compact(); !status.ok()) {
      warn("the system log could not be compacted: {}", status.message());
    }
  }
  return {};
}

// Each record repeats the edits of the one before, so that one damaged record loses nothing.
Status SystemLog::append(std::string edits) {
  Buffer plain;
  put_text(plain, previous_edits_);
  plain.append(edits);
  Buffer payload;
  compress(plain.view(), payload);
  WEIR_TRY(log_->append(log_->end(), payload.view()));
  previous_edits_ = std::move(edits);
  bytes_since_snapshot_ += plain.size();
  return {};
}

Status SystemLog::apply(std::string_view edits) {
  const std::lock_guard lock(mutex_);
  for (ByteReader reader(edits); !reader.rest().empty();) {
    const Action action = reader.up_to(Action::kClear);
    std::string key(reader.text());
    const std::string_view value = reader.text();
    if (!reader.ok()) return {Code::kDamaged, "a record of the system log is malformed"};
    if (action == Action::kClear) state_.clear();
    if (action == Action::kRemove) state_.erase(key);
    if (action == Action::kPut) state_.insert_or_assign(std::move(key), value);
  }
  return {};
}

Status SystemLog::compact() {
  Buffer snapshot;
  put_edit(snapshot, Action::kClear);
  for (const auto& [key, value] : state_) put_edit(snapshot, Action::kPut, key, value);
  const std::uint64_t before = log_->end().sequence;
  WEIR_TRY(append(snapshot.str()));
  WEIR_TRY(append(""));  // Repeats the snapshot.
  bytes_since_snapshot_ = 0;
  snapshot_bytes_ = snapshot.size();
  return log_->trim({.age = Ticks::min()}, before);
}

std::optional<std::string> SystemLog::get(std::string_view key) const {
  const std::lock_guard lock(mutex_);
  const auto found = state_.find(key);
  return found == state_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::pair<std::string, std::string>> SystemLog::under(std::string_view prefix) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::pair<std::string, std::string>> entries;
  for (auto entry = state_.lower_bound(prefix);
       entry != state_.end() && entry->first.starts_with(prefix); ++entry) {
    entries.emplace_back(entry->first.substr(prefix.size()), entry->second);
  }
  return entries;
}

}  // namespace weir::store
