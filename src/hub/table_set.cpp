#include "hub/table_set.h"

#include "base/logging.h"
#include "base/text.h"
#include "table/table_stream.h"

namespace weir::hub {
namespace {

Status no_such_table(std::string_view name) {
  return error(Code::kNotFound, "there is no table {}", quote(name));
}

Status table_is_in_file(std::string_view name) {
  return error(Code::kConflict, "table {} is in the configuration file; change it there",
               quote(name));
}

}  // namespace

TableSet::TableSet(store::Store& store, FileSystem& files, const Clock& clock,
                   const std::string& data_folder)
    : store_(store), clock_(clock), saved_(store.system(), files, data_folder, "table") {}

Status TableSet::check_place(const TableConfig& config) {
  const store::Namespace& space =
      *WEIR_TRY(store_.ensure_namespace(Principal::hub(), config.space));
  WEIR_TRY(table::check_table_name(space, config.planned.name));
  return table::check_rows_can_move(space, config.planned);
}

Status TableSet::check(const TablesConfig& config) {
  for (const TableConfig& each : config.tables) WEIR_TRY(check_place(each));
  return {};
}

Result<TableConfig> TableSet::plan(const TableDefinition& definition) const {
  return TableConfig::plan(WEIR_TRY(definition.read(folder_)));
}

// Outside the lock, since a broker may be slow to let go.
void TableSet::stop_subscriber(Running& running) {
  std::unique_lock lock(mutex_);
  const auto subscriber = std::move(running.subscriber);
  lock.unlock();
}

void TableSet::start(Running& running) {
  if (!running.table) return;
  if (const Status loaded = running.table->load(); !loaded.ok())
    warn("table {} is down: {}", quote(running.definition.name()), loaded.message());
  if (!running.table->plan().subscription) return;
  const std::lock_guard lock(mutex_);
  running.subscriber = std::make_unique<table::Subscriber>(*running.table);
}

void TableSet::put(const TableDefinition& definition, Result<TableConfig> config, bool is_in_file) {
  const std::string key = fold_case(definition.name());
  if (const auto old = tables_.find(key); old != tables_.end()) {
    if (old->second.table && old->second.definition == definition) {
      const std::lock_guard lock(mutex_);
      old->second.is_in_file = is_in_file;
      return;
    }
    stop_subscriber(old->second);
  }
  const Result<store::Namespace*> space =
      config.ok() ? store_.ensure_namespace(Principal::hub(), config->space) : config.status();
  if (!space.ok()) warn("table {} cannot run: {}", quote(key), space.status().message());

  std::unique_lock lock(mutex_);
  Running& running = tables_[key];
  const std::shared_ptr<table::Table> replaced = running.table;
  if (replaced) replaced->retire();
  running = {.definition = definition, .is_in_file = is_in_file, .fault = space.status()};
  if (space.ok()) {
    running.table = std::make_shared<table::Table>(std::move(config->planned), **space,
                                                   store_.system(), clock_);
  }
  lock.unlock();
  if (is_started_) start(running);
  if (replaced && running.table) end_subscription(*replaced, running.table.get());
}

std::shared_ptr<table::Table> TableSet::take_out(const std::string& key) {
  stop_subscriber(tables_.at(key));
  const std::lock_guard lock(mutex_);
  std::shared_ptr<table::Table> table = tables_.extract(key).mapped().table;
  if (table) table->retire();
  return table;
}

void TableSet::apply(TablesConfig config) {
  const std::lock_guard lock(change_mutex_);
  folder_ = config.folder;
  std::set<std::string> wanted;
  for (TableConfig& each : config.tables) {
    const TableDefinition definition = each.definition;
    wanted.insert(fold_case(definition.name()));
    put(definition, std::move(each), true);
  }
  for (const auto& [key, json] : saved_.load()) {
    if (!wanted.insert(key).second) {
      // A saved table that is copied into the file is the file's from then on, with its rows.
      static_cast<void>(saved_.save({{key, std::nullopt}}));
    } else if (const auto saved = TableDefinition::from_json(json); saved.ok()) {
      put(*saved, plan(*saved), false);
    } else {
      put({{{"name", key}}}, saved.status(), false);
    }
  }
  for (auto next = tables_.begin(); next != tables_.end();) {
    const std::string key = (next++)->first;
    if (!wanted.contains(key)) take_out(key);
  }
}

void TableSet::start() {
  const std::lock_guard lock(change_mutex_);
  is_started_ = true;
  for (auto& [key, running] : tables_) start(running);
}

void TableSet::stop() {
  const std::lock_guard lock(change_mutex_);
  for (auto& [key, running] : tables_) {
    if (running.subscriber) running.subscriber->request_stop();
  }
  while (!tables_.empty()) take_out(std::string(tables_.begin()->first));
}

std::vector<TableSet::Entry> TableSet::list(const Principal& principal,
                                            std::optional<std::string_view> name) {
  std::vector<Entry> entries;
  std::unique_lock lock(mutex_);
  for (const auto& [key, running] : tables_) {
    if (name && !same_name(key, *name)) continue;
    const Condition condition =
        running.subscriber ? running.subscriber->condition()
        : !running.table
            ? Condition{State::kDown, std::string(running.fault.message())}
            : Condition{running.table->plan().subscription ? State::kStarting : State::kOk};
    entries.push_back({running.definition,
                       running.is_in_file,
                       running.table,
                       {running.definition.name(), condition}});
  }
  lock.unlock();
  std::erase_if(entries, [&](const Entry& entry) {
    return entry.table ? !entry.table->authorize(principal, Permission::kRead).ok()
                       : !principal.has(Right::kAdminister, std::nullopt);
  });
  for (Entry& entry : entries) {
    if (entry.table) entry.status = entry.table->status(entry.status.condition);
  }
  return entries;
}

Result<std::shared_ptr<table::Table>> TableSet::find(const Principal& principal,
                                                     std::string_view name) {
  const std::lock_guard lock(mutex_);
  const auto found = tables_.find(fold_case(name));
  if (found == tables_.end()) return no_such_table(name);
  const auto& table = found->second.table;
  if (!table)
    return error(Code::kUnavailable, "table {} is down; its status says why", quote(name));
  if (!principal.has(Right::kEnter, table->space().name().tenant)) return no_such_table(name);
  return table;
}

Result<bool> TableSet::edit(const Principal& principal, std::string_view name,
                            const Change& change) {
  WEIR_TRY(principal.authorize(Right::kAdminister, std::nullopt));
  const std::lock_guard lock(change_mutex_);
  const auto old = tables_.find(fold_case(name));
  const bool is_new = old == tables_.end();
  if (!is_new && old->second.is_in_file) return table_is_in_file(name);
  if (is_new && tables_.size() >= kMostTables)
    return error(Code::kTooLarge, "a hub has at most {} tables", kMostTables);
  TableConfig config = WEIR_TRY(plan(WEIR_TRY(change(is_new ? nullptr : &old->second.definition))));
  WEIR_TRY(check_place(config));
  const TableDefinition definition = config.definition;
  WEIR_TRY(saved_.save({{definition.name(), definition.to_json()}}));
  put(definition, std::move(config), false);
  return is_new;
}

Status TableSet::remove(const Principal& principal, std::string_view name) {
  WEIR_TRY(principal.authorize(Right::kAdminister, std::nullopt));
  const std::lock_guard lock(change_mutex_);
  const std::string key = fold_case(name);
  if (!tables_.contains(key)) return no_such_table(name);
  if (tables_.at(key).is_in_file) return table_is_in_file(name);
  WEIR_TRY(saved_.save({{key, std::nullopt}}));
  const std::shared_ptr<table::Table> table = take_out(key);
  if (!table) return {};
  end_subscription(*table, nullptr);
  WEIR_TRY(table->rejections().forget());
  if (!table::check_table_name(table->space(), name).ok()) return {};
  return table->space().delete_streams(principal, {&table->plan().name, 1});
}

Result<table::TableSettings> TableSet::read_draft(const Principal& principal, std::string_view name,
                                                  const Change& change) {
  WEIR_TRY(principal.authorize(Right::kAdminister, std::nullopt));
  const std::lock_guard lock(change_mutex_);
  const auto old = tables_.find(fold_case(name));
  return WEIR_TRY(change(old == tables_.end() ? nullptr : &old->second.definition)).read(folder_);
}

}  // namespace weir::hub
