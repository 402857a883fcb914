#include "store/namespace.h"

#include "base/text.h"
#include "store/checkpoints.h"
#include "store/committer.h"
#include "store/log/local_log.h"

namespace weir::store {
namespace {

constexpr std::size_t kCommitCacheBytes = 4 * limits::kMiB;
// A quiet namespace is flushed this often, so that its log can be trimmed.
constexpr Ticks kLongestUnflushed = std::chrono::minutes(10);

}  // namespace

struct Namespace::Parts {
  Parts(const Environment& environment, const std::string& folder, const NamespaceOptions& options)
      : environment(environment),
        history(options.memtable_bytes),
        checkpoints(environment, folder + "/history", options.segment_sizes, catalog, history),
        flushed_at(environment.clock.now()) {}

  const Environment environment;
  SharedCatalog catalog;
  History history;
  Checkpoints checkpoints;
  std::unique_ptr<Log> log;
  std::optional<Health> health;
  std::optional<Committer> committer;
  CommitCache commit_cache{kCommitCacheBytes};
  LogHolds holds;
  std::atomic<Time> flushed_at;
};

std::string NamespaceName::key() const { return fold_case(tenant + "/" + id); }

Namespace::Namespace(NamespaceName name, NamespaceOptions options, std::unique_ptr<Parts> parts)
    : name_(std::move(name)), options_(std::move(options)), parts_(std::move(parts)) {}

Namespace::~Namespace() = default;

Result<std::unique_ptr<Namespace>> Namespace::open(const Environment& environment,
                                                   const std::string& folder, NamespaceName name,
                                                   NamespaceOptions options) {
  auto parts = std::make_unique<Parts>(environment, folder, options);
  std::unique_ptr<Namespace> opened(
      new Namespace(std::move(name), std::move(options), std::move(parts)));
  WEIR_TRY(opened->recover(folder));
  return opened;
}

Status Namespace::recover(const std::string& folder) {
  Parts& parts = *parts_;
  WEIR_TRY(parts.checkpoints.load());
  const Position saved = parts.checkpoints.position();
  parts.log =
      WEIR_TRY(open_local_log(parts.environment, folder + "/log", options_.log_file_bytes, saved));
  const Position start = parts.log->start();
  if (start.sequence > saved.sequence) {
    if (saved.sequence == 0) {
      return error(Code::kDamaged,
                   "neither copy of {}/history/manifest can be read, and the log does not go back "
                   "far enough to do without it; restore one from a backup",
                   folder);
    }
    parts.environment.damage.report(
        folder + "/log", 0, 0,
        fmt::format("the file with records {} to {} is gone", saved.sequence + 1, start.sequence));
  }
  WEIR_TRY(parts.checkpoints.attach(*parts.log));

  parts.health.emplace("the log of " + name_.key(), Condition{State::kOk});
  parts.committer.emplace(parts.environment.clock, name_.tenant, *parts.log, parts.catalog,
                          parts.history, *parts.health);
  WEIR_TRY(replay(*parts.log, std::max(saved.sequence, start.sequence),
                  [&](const LogRecord& record) -> Status {
                    WEIR_TRY(parts.checkpoints.flush(2 * options_.memtable_bytes));
                    return parts.committer->replay(record);
                  }));
  // The last records may have been damaged, or there may be none.
  parts.history.apply({}, parts.log->end());
  return {};
}

Status Namespace::define(const Principal& principal,
                         const std::function<Status(Definer&)>& change) {
  WEIR_TRY(principal.authorize(Right::kEnter, name_.tenant));
  return parts_->committer->commit(principal,
                                   [&](CommitGroup& group) { return change(group.definer()); }, {});
}

Result<Defined<TypeHandle>> Namespace::create_type(const Principal& principal,
                                                   const TypePtr& type) {
  WEIR_TRY(check_type(*type));
  Defined<TypeHandle> defined;
  WEIR_TRY(define(principal, [&](Definer& definer) -> Status {
    defined.created = !definer.find_type(type->id);
    defined.object = WEIR_TRY(definer.ensure_type(type));
    return {};
  }));
  return defined;
}

Status Namespace::delete_type(const Principal& principal, std::string_view id) {
  return define(principal, [&](Definer& definer) { return definer.delete_type(id); });
}

Result<Defined<StreamHandle>> Namespace::create_stream(const Principal& principal,
                                                       const Stream& stream, IfExists if_exists) {
  Defined<StreamHandle> defined;
  WEIR_TRY(define(principal, [&](Definer& definer) -> Status {
    const StreamHandle existing = definer.find_stream(stream.id);
    if (existing && if_exists == IfExists::kMustMatch) {
      defined.object = WEIR_TRY(checked(existing, stream.id, definer.permits(), Permission::kRead));
      if (same_definition(existing->definition, stream)) return {};
      return error(Code::kConflict, "stream {} exists with another definition", quote(stream.id))
          .with_parameter("StreamId", stream.id);
    }
    Stream wanted = stream;
    if (existing) {
      wanted.tags = existing->definition.tags;
      wanted.metadata = existing->definition.metadata;
    }
    defined = {WEIR_TRY(definer.put_stream(std::move(wanted))), !existing};
    return {};
  }));
  return defined;
}

Result<StreamHandle> Namespace::edit_stream(const Principal& principal, std::string_view id,
                                            const std::function<Status(Stream&)>& edit) {
  StreamHandle edited;
  WEIR_TRY(define(principal, [&](Definer& definer) -> Status {
    Stream stream =
        WEIR_TRY(checked(definer.find_stream(id), id, definer.permits(), Permission::kWrite))
            ->definition;
    WEIR_TRY(edit(stream));
    edited = WEIR_TRY(definer.put_stream(std::move(stream)));
    return {};
  }));
  return edited;
}

Status Namespace::delete_stream(const Principal& principal, std::string_view id) {
  WEIR_TRY(principal.authorize(Right::kEnter, name_.tenant));
  return parts_->committer->commit(
      principal, [&](CommitGroup& group) { return group.delete_stream(id); }, {.alone = true});
}

Status Namespace::delete_streams(const Principal& principal, std::span<const std::string> ids) {
  WEIR_TRY(principal.authorize(Right::kEnter, name_.tenant));
  const auto request = [&](CommitGroup& group) -> Status {
    for (const std::string& id : ids) {
      if (group.definer().find_stream(id)) WEIR_TRY(group.delete_stream(id));
    }
    return {};
  };
  return parts_->committer->commit(principal, request, {.alone = true});
}

Status Namespace::make_room_for_write() {
  WEIR_TRY(options_.admit_write());
  // When flushing falls behind, writers wait for it rather than let memory grow.
  const std::size_t overfull = options_.memtable_bytes + options_.memtable_bytes / 4;
  if (parts_->history.unflushed_bytes() < overfull) return {};
  return parts_->checkpoints.flush(overfull).with_context("the write was refused");
}

Status Namespace::write(const Principal& principal, WriteRequest request) {
  WEIR_TRY(principal.authorize(Right::kEnter, name_.tenant));
  WEIR_TRY(make_room_for_write());
  const auto decide = [&](CommitGroup& group) -> Status {
    if (WEIR_TRY(parts_->history.arrivals().is_repeat(request.origin, request.first_record)))
      return {};
    const std::string& deleted = request.deleted_stream;
    if (deleted.empty()) return group.write(std::move(request));
    return group.definer().find_stream(deleted) ? group.delete_stream(deleted) : Status();
  };
  const bool alone = request.origin != Origin() || !request.deleted_stream.empty();
  WEIR_TRY(parts_->committer->commit(principal, decide, {request.origin, alone}));
  if (parts_->history.unflushed_bytes() >= options_.memtable_bytes) options_.on_flush_due();
  return {};
}

Status Namespace::patch(const Principal& principal, const StoredStream& stream, const Rows& patches,
                        std::span<const int> columns) {
  WEIR_TRY(principal.authorize(Right::kEnter, name_.tenant));
  WEIR_TRY(make_room_for_write());
  return parts_->committer->commit(
      principal, [&](CommitGroup& group) { return group.patch(stream, patches, columns); },
      {.alone = true});
}

Status Namespace::retype_stream(const Principal& principal, const StreamHandle& stream,
                                const Stream& definition, const Convert& convert) {
  WEIR_TRY(principal.authorize(Right::kEnter, name_.tenant));
  WEIR_TRY(make_room_for_write());
  return parts_->committer->commit(
      principal,
      [&](CommitGroup& group) { return group.retype_stream(stream, definition, convert); },
      {.alone = true});
}

Result<CatalogView> Namespace::catalog(const Principal& principal) const {
  WEIR_TRY(principal.authorize(Right::kEnter, name_.tenant));
  return CatalogView(parts_->catalog.view(), Permits(principal, name_.tenant));
}

Result<HistoryReader> Namespace::history(const Principal& principal) const {
  WEIR_TRY(principal.authorize(Right::kEnter, name_.tenant));
  return HistoryReader(parts_->history);
}

Result<CommitReader> Namespace::commits(const Principal& principal) const {
  WEIR_TRY(principal.authorize(Right::kEnter, name_.tenant));
  return CommitReader(*parts_->log, parts_->commit_cache, parts_->history.position());
}

bool Namespace::wait_for_commit(std::uint64_t sequence, Ticks patience) const {
  return parts_->committer->wait_for_commit(sequence, patience);
}

Status Namespace::while_still(const Principal& principal,
                              const std::function<Status()>& read) const {
  WEIR_TRY(principal.authorize(Right::kEnter, name_.tenant));
  return parts_->committer->commit(principal, [&](CommitGroup& /*group*/) { return read(); },
                                   {.alone = true});
}

std::shared_ptr<LogHold> Namespace::hold_log(std::uint64_t after) {
  return parts_->holds.add(after);
}

std::uint64_t Namespace::rows_committed() const { return parts_->committer->rows_committed(); }

Condition Namespace::condition() const { return parts_->health->get(); }

Status Namespace::flush() {
  const Time now = parts_->environment.clock.now();
  WEIR_TRY(parts_->checkpoints.flush(0));
  parts_->flushed_at = now;
  return {};
}

Status Namespace::flush_if_due() {
  const Ticks waited = parts_->environment.clock.now() - parts_->flushed_at.load();
  const bool is_time =
      abs(waited) >= std::min({kLongestUnflushed, options_.retention.age, options_.history.step()});
  return is_time ? flush() : parts_->checkpoints.flush(options_.memtable_bytes);
}

Result<bool> Namespace::merge(const std::stop_token& stop) {
  return parts_->checkpoints.merge(stop, options_.history);
}

HistoryUse Namespace::history_use() const { return parts_->checkpoints.use(); }

Status Namespace::trim_log() {
  Log& log = *parts_->log;
  const Position before = log.start();
  WEIR_TRY(
      log.trim(options_.retention, parts_->holds.lowest(parts_->checkpoints.position().sequence)));
  // Up to the old start only, since a reader may still be naming streams of the trimmed records.
  if (log.start() != before) {
    parts_->catalog.edit(
        [&](Catalog& catalog) { catalog.forget_deleted_streams(before.sequence); });
  }
  return {};
}

}  // namespace weir::store
