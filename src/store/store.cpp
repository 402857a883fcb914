#include "store/store.h"

#include "base/text.h"
#include "store/backup/contents.h"

namespace weir::store {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kTenantPrefix = "tenant/";
constexpr std::string_view kNamespacePrefix = "namespace/";
// The alarm comes at this many times the free space at which writes are refused.
constexpr std::uint64_t kEarlyWarningFactor = 8;

std::string tenant_key(std::string_view id) { return std::string(kTenantPrefix) + fold_case(id); }

Condition condition_after(const Status& status) {
  return {status.ok() ? State::kOk : State::kDegraded, std::string(status.message())};
}

}  // namespace

Status check_tenancy_id(std::string_view id) {
  constexpr std::size_t kLongest = 64;
  const auto is_plain = [](char c) {
    return is_digit(c) || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z');
  };
  const auto is_allowed = [&](char c) { return is_plain(c) || c == '-' || c == '_' || c == '.'; };
  if (!id.empty() && id.size() <= kLongest && is_plain(id[0]) &&
      std::ranges::all_of(id, is_allowed)) {
    return {};
  }
  return invalid(
      "the id {} must be up to {} ASCII letters, digits, dots, dashes and underscores, "
      "and begin with a letter or digit",
      quote(id), kLongest);
}

Store::Store(FileSystem& files, const Clock& clock, std::string folder, StoreOptions options)
    : folder_(std::move(folder)),
      options_(std::move(options)),
      damage_(files, folder_),
      environment_{files, clock, damage_} {
  options_.namespaces.admit_write = [this] { return check_free_space(); };
  options_.namespaces.on_flush_due = [this] {
    if (flusher_) flusher_->wake();
  };
}

Result<std::unique_ptr<Store>> Store::open(FileSystem& files, const Clock& clock,
                                           std::string folder, StoreOptions options) {
  WEIR_TRY(files.make_folder(folder));
  if (files.open(fmt::format("{}/{}", folder, kContentsName)).status().code() != Code::kNotFound) {
    return invalid(
        "{} is a backup, or was not fully restored; use `weir restore` to make a data folder",
        folder);
  }
  auto lock = files.lock(folder + "/lock");
  if (lock.status().code() == Code::kConflict) {
    return error(Code::kConflict,
                 "the data folder {} is in use by another hub; stop that one or choose another "
                 "folder with --data",
                 folder);
  }
  std::unique_ptr<Store> store(new Store(files, clock, std::move(folder), std::move(options)));
  store->lock_ = WEIR_TRY(lock);
  WEIR_TRY(store->load());
  return store;
}

Status Store::load() {
  free_bytes_ = WEIR_TRY(environment_.files.free_bytes(folder_));
  system_ = WEIR_TRY(SystemLog::open(environment_, folder_ + "/system"));
  for (const auto& [key, spelling] : system_->under(kNamespacePrefix)) {
    const std::string tenant = key.substr(0, key.find('/'));
    WEIR_TRY(open_namespace({system_->get(tenant_key(tenant)).value_or(tenant), spelling}));
  }
  return ensure_namespace(Principal::hub(),
                          {std::string(kDefaultTenant), std::string(kDefaultNamespace)})
      .status();
}

Result<Namespace*> Store::open_namespace(const NamespaceName& name) {
  NamespaceOptions options = options_.namespaces;
  if (options_.history.contains(name.key())) options.history = options_.history.at(name.key());
  auto opened = WEIR_TRY(Namespace::open(environment_, folder_ + "/namespaces/" + name.key(), name,
                                         std::move(options)));
  const std::lock_guard lock(mutex_);
  return (namespaces_[name.key()] = std::move(opened)).get();
}

Result<Defined<std::string>> Store::create_tenant(const Principal& principal, std::string_view id) {
  WEIR_TRY(principal.authorize(Right::kAdminister, std::nullopt));
  WEIR_TRY(check_tenancy_id(id));
  const std::lock_guard creating(creation_mutex_);
  if (auto existing = system_->get(tenant_key(id))) return Defined<std::string>{*existing};
  WEIR_TRY(system_->commit({{tenant_key(id), std::string(id)}}));
  return Defined<std::string>{std::string(id), true};
}

std::vector<std::string> Store::list_tenants(const Principal& principal) const {
  std::vector<std::string> tenants;
  for (const auto& [key, spelling] : system_->under(kTenantPrefix)) {
    if (principal.has(Right::kEnter, spelling)) tenants.push_back(spelling);
  }
  return tenants;
}

Result<std::string> Store::find_tenant(const Principal& principal, std::string_view id) const {
  WEIR_TRY(principal.authorize(Right::kEnter, id));
  if (auto spelling = system_->get(tenant_key(id))) return *spelling;
  return error(Code::kNotFound, "there is no tenant {}", quote(id));
}

Result<Defined<Namespace*>> Store::create_namespace(const Principal& principal,
                                                    const NamespaceName& name) {
  WEIR_TRY(principal.authorize(Right::kAdminister, name.tenant));
  WEIR_TRY(check_tenancy_id(name.id));
  const std::string tenant = WEIR_TRY(find_tenant(principal, name.tenant));
  const std::lock_guard creating(creation_mutex_);
  if (const auto existing = find_namespace(principal, name); existing.ok()) {
    return Defined<Namespace*>{*existing};
  }
  WEIR_TRY(system_->commit({{std::string(kNamespacePrefix) + name.key(), name.id}}));
  return Defined<Namespace*>{WEIR_TRY(open_namespace({tenant, name.id})), true};
}

Result<Namespace*> Store::ensure_namespace(const Principal& principal, const NamespaceName& name) {
  WEIR_TRY(create_tenant(principal, name.tenant));
  return WEIR_TRY(create_namespace(principal, name)).object;
}

Result<Namespace*> Store::find_namespace(const Principal& principal,
                                         const NamespaceName& name) const {
  WEIR_TRY(principal.authorize(Right::kEnter, name.tenant));
  const std::lock_guard lock(mutex_);
  const auto found = namespaces_.find(name.key());
  if (found != namespaces_.end()) return found->second.get();
  return error(Code::kNotFound, "there is no namespace {} in tenant {}", quote(name.id),
               quote(name.tenant));
}

Result<std::vector<Namespace*>> Store::list_namespaces(const Principal& principal,
                                                       std::string_view tenant) const {
  WEIR_TRY(find_tenant(principal, tenant));
  std::vector<Namespace*> found = all_namespaces();
  std::erase_if(found, [&](Namespace* each) { return !same_name(each->name().tenant, tenant); });
  return found;
}

std::vector<Namespace*> Store::all_namespaces() const {
  const std::lock_guard lock(mutex_);
  std::vector<Namespace*> all;
  all.reserve(namespaces_.size());
  for (const auto& [key, each] : namespaces_) all.push_back(each.get());
  return all;
}

Status Store::check_free_space() const {
  if (free_bytes_ >= options_.min_free_bytes) return {};
  return error(Code::kUnavailable,
               "the disk has less than {} MB free, so events are refused until space is freed",
               options_.min_free_bytes / 1'000'000);
}

void Store::start_upkeep() {
  merger_.emplace("merge", [this](const std::stop_token& stop) { return merge(stop); });
  flusher_.emplace("flush", [this](const std::stop_token& /*stop*/) { return flush_and_trim(); });
}

Ticks Store::flush_and_trim() {
  Status trouble;
  for (Namespace* each : all_namespaces()) {
    for (const Status& status : {each->flush_if_due(), each->trim_log()}) {
      if (!status.ok()) trouble = status;
    }
  }

  if (const auto free = environment_.files.free_bytes(folder_); free.ok()) free_bytes_ = *free;
  const std::uint64_t alarm_bytes = kEarlyWarningFactor * options_.min_free_bytes;
  if (const Status room = check_free_space(); !room.ok()) {
    flush_health_.set({State::kDown, std::string(room.message())});
  } else if (trouble.ok() && free_bytes_ < alarm_bytes) {
    flush_health_.set(
        {State::kDegraded,
         fmt::format("the disk has less than {} MB free; events are refused below {} MB",
                     alarm_bytes / 1'000'000, options_.min_free_bytes / 1'000'000)});
  } else {
    flush_health_.set(condition_after(trouble));
  }
  return 1s;
}

Ticks Store::merge(const std::stop_token& stop) {
  Status trouble;
  bool merged_any = false;
  for (Namespace* each : all_namespaces()) {
    const Result<bool> merged = each->merge(stop);
    if (!merged.ok()) trouble = merged.status();
    merged_any |= merged.ok() && *merged;
  }
  if (!stop.stop_requested()) merge_health_.set(condition_after(trouble));
  return merged_any ? Ticks::zero() : trouble.ok() ? Ticks(1s) : Ticks(1min);
}

Status Store::close() {
  flusher_.reset();
  merger_.reset();
  Status outcome;
  for (Namespace* each : all_namespaces()) {
    if (const Status flushed = each->flush(); !flushed.ok()) outcome = flushed;
  }
  return outcome;
}

StoreStatus Store::status() const {
  StoreStatus status{flush_health_.get(), free_bytes_, damage_.notes()};
  for (const Namespace* each : all_namespaces()) {
    if (Condition log = each->condition(); log.state != State::kOk)
      status.condition = std::move(log);
  }
  if (status.condition.state == State::kOk) status.condition = merge_health_.get();
  if (status.condition.state == State::kOk && !status.damage.empty()) {
    status.condition = {State::kDegraded,
                        "damage was found; once it is dealt with, delete the folder 'damaged' in "
                        "the data folder and restart"};
  }
  return status;
}

}  // namespace weir::store
