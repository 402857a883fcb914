#include "feed/signups.h"

#include <algorithm>
#include <unordered_set>

#include "base/crypto.h"
#include "base/logging.h"
#include "base/text.h"
#include "feed/bookmark.h"

namespace weir::feed {
namespace {

constexpr std::string_view kSignupPrefix = "signup/";
// How long an expired signup can still be looked at.
constexpr Ticks kExpiredLife = std::chrono::days(7);

std::string signup_key(std::string_view id) { return fmt::format("{}{}", kSignupPrefix, id); }
std::string resources_key(std::string_view id) { return fmt::format("signup-resources/{}", id); }

std::string community_of(const Principal& principal) {
  return principal.visit ? principal.visit->community : "";
}

bool owns(const Principal& principal, const Signup& signup) {
  return principal.client_id == signup.owner_client && community_of(principal) == signup.community;
}

bool may_see(const Caller& caller, const Signup& signup) {
  return owns(caller.principal, signup) ||
         caller.principal.has(Right::kAdminister, caller.space.name().tenant);
}

Result<std::shared_ptr<const Selection>> selection_of(const Signup& signup,
                                                      std::vector<Resource> resources) {
  std::optional<Search> search;
  if (signup.query) search = WEIR_TRY(Search::parse(*signup.query));
  return std::make_shared<const Selection>(std::move(resources), search);
}

Status add_resources(const Caller& caller, const std::vector<std::string>& ids,
                     std::vector<Resource>& resources) {
  const store::Position now = WEIR_TRY(mark_now(caller.space, caller.principal)).commit;
  std::unordered_set<std::string> present;
  for (const Resource& resource : resources) present.insert(fold_case(resource.id));
  for (const std::string& id : ids) {
    if (present.insert(fold_case(id)).second) resources.push_back({id, now});
  }
  if (resources.size() <= limits::kSignupResources) return {};
  return invalid("a signup follows at most {} streams", limits::kSignupResources);
}

Status no_such_signup(std::string_view id) {
  return error(Code::kNotFound, "there is no signup {}", quote(id));
}

Status unusable_bookmark(std::string_view why) {
  return error(Code::kGone,
               "the bookmark has expired: {}. Get the signup for a new one, and read what was "
               "missed from history",
               why);
}

}  // namespace

Signups::Signups(store::SystemLog& system, const Clock& clock, Ticks idle_life)
    : system_(system), clock_(clock), idle_life_(idle_life) {
  for (const auto& [id, stored] : system_.under(kSignupPrefix)) {
    const auto resources = system_.get(resources_key(id));
    // Damage took them. Its reader is told that it is gone, rather than that nothing changes.
    if (!resources) continue;
    auto entry = std::make_shared<Entry>();
    entry->signup = decode_signup(id, stored);
    entry->selection = *selection_of(entry->signup, decode_resources(*resources));
    entries_[entry->signup.namespace_key][id] = entry;
  }
}

Result<Signup> Signups::create(const Caller& caller, std::string name,
                               const std::vector<std::string>& ids,
                               std::optional<std::string> query) {
  std::vector<Resource> resources;
  WEIR_TRY(add_resources(caller, ids, resources));
  const Time now = clock_.now();
  Signup signup =
      used_now({random_guid(), std::move(name), caller.space.name().key(),
                caller.principal.client_id, caller.principal.tenant, SignupState::kActivating, now,
                now, now, community_of(caller.principal), std::move(query)});

  const std::lock_guard creating(creation_mutex_);
  WEIR_TRY(make_room(signup.namespace_key));
  auto entry = std::make_shared<Entry>();
  WEIR_TRY(save(*entry, signup, std::move(resources)));
  const std::lock_guard lock(mutex_);
  entries_[signup.namespace_key][signup.id] = std::move(entry);
  return signup;
}

Status Signups::make_room(const std::string& namespace_key) {
  {
    // Sweeping costs a look at every signup, so below the limit it is done only now and then.
    constexpr std::size_t kSweepEvery = 100;
    const std::lock_guard lock(mutex_);
    const std::size_t count = entries_[namespace_key].size();
    if (count < limits::kSignups && count % kSweepEvery != 0) return {};
  }
  std::size_t living = 0;
  for (const auto& entry : entries_in(namespace_key)) {
    const std::lock_guard lock(entry->mutex);
    if (!entry->selection) continue;
    expire_if_idle(*entry);
    if (entry->signup.state != SignupState::kExpired) {
      ++living;
    } else if (clock_.now() - entry->signup.modified > kExpiredLife) {
      WEIR_TRY(erase(*entry));
    }
  }
  if (living < limits::kSignups) return {};
  return error(Code::kConflict, "a namespace has at most {} signups; delete some",
               limits::kSignups);
}

Result<std::vector<Signup>> Signups::list(const Caller& caller) {
  std::vector<Signup> signups;
  for (Activity& each : WEIR_TRY(activity(caller))) signups.push_back(std::move(each.signup));
  return signups;
}

Result<std::vector<Signups::Activity>> Signups::activity(const Caller& caller) {
  WEIR_TRY(caller.principal.authorize(Right::kEnter, caller.space.name().tenant));
  const std::uint64_t end = WEIR_TRY(mark_now(caller.space, caller.principal)).commit.sequence;
  std::vector<Activity> visible;
  for (const auto& entry : entries_in(caller.space.name().key())) {
    const std::lock_guard lock(entry->mutex);
    if (!entry->selection || !may_see(caller, entry->signup)) continue;
    expire_if_idle(*entry);
    visible.push_back({entry->signup, entry->signup.used_until + idle_life_, entry->last_read,
                       end - std::min(end, entry->read_to)});
  }
  std::ranges::stable_sort(visible, {}, [](const Activity& each) { return each.signup.created; });
  return visible;
}

Result<Signups::Opened> Signups::open(const Caller& caller, std::string_view id) {
  const Locked locked = WEIR_TRY(lock(caller, id, Need::kToSee));
  Signup signup = locked->signup;
  if (!owns(caller.principal, signup) || signup.state == SignupState::kExpired) {
    return Opened{signup};
  }
  if (signup.state == SignupState::kActivating) {
    signup.state = SignupState::kActive;
    signup.modified = clock_.now();
    WEIR_TRY(save(*locked.entry, used_now(signup)));
  }
  note_use(*locked.entry);
  const Mark now = WEIR_TRY(mark_now(caller.space, caller.principal));
  return Opened{signup, encode_bookmark({now, clock_.now()}, signup.id)};
}

Result<Signups::Described> Signups::describe(const Caller& caller, std::string_view id) {
  const Locked locked = WEIR_TRY(lock(caller, id, Need::kToSee));
  return Described{locked->signup, locked->selection};
}

Result<Signup> Signups::rename(const Caller& caller, std::string_view id, std::string name) {
  const Locked locked = WEIR_TRY(lock(caller, id, Need::kToOwn));
  Signup signup = used_now(locked->signup);
  signup.name = std::move(name);
  signup.modified = clock_.now();
  WEIR_TRY(save(*locked.entry, signup));
  return signup;
}

Result<std::vector<std::string>> Signups::edit_resources(const Caller& caller, std::string_view id,
                                                         const std::vector<std::string>& add,
                                                         const std::vector<std::string>& remove) {
  const Locked locked = WEIR_TRY(lock(caller, id, Need::kToOwnActive));
  std::unordered_set<std::string> unwanted;
  for (const std::string& resource : remove) unwanted.insert(fold_case(resource));
  std::vector<Resource> resources;
  for (const Resource& resource : locked->selection->resources()) {
    if (unwanted.erase(fold_case(resource.id)) == 0) resources.push_back(resource);
  }
  WEIR_TRY(add_resources(caller, add, resources));

  Signup signup = used_now(locked->signup);
  signup.modified = clock_.now();
  WEIR_TRY(save(*locked.entry, std::move(signup), std::move(resources)));
  std::vector<std::string> absent;
  std::ranges::copy_if(remove, std::back_inserter(absent), [&](const std::string& resource) {
    return unwanted.erase(fold_case(resource)) == 1;
  });
  return absent;
}

Status Signups::remove(const Caller& caller, std::string_view id) {
  const Locked locked = WEIR_TRY(lock(caller, id, Need::kToSee));
  return erase(*locked.entry);
}

Result<Signups::Described> Signups::use(const Caller& caller, std::string_view id) {
  const Locked locked = WEIR_TRY(lock(caller, id, Need::kToOwnActive));
  note_use(*locked.entry);
  return Described{locked->signup, locked->selection};
}

Result<Signups::Snapshot> Signups::snapshot(const Caller& caller, std::string_view id) {
  const Described used = WEIR_TRY(use(caller, id));
  store::HistoryReader history = WEIR_TRY(caller.space.history(caller.principal));
  Snapshot snapshot;
  const auto take = [&]() -> Status {
    snapshot = {
        .bookmark = encode_bookmark(
            {WEIR_TRY(mark_now(caller.space, caller.principal)), clock_.now()}, used.signup.id)};
    std::vector<store::StreamHandle> streams =
        used.selection->readable_streams(WEIR_TRY(caller.space.catalog(caller.principal)));
    for (store::StreamHandle& stream : streams) {
      const store::Slice last = WEIR_TRY(history.last(*stream));
      if (last.empty()) continue;
      const std::uint32_t block = snapshot.events.block_for(stream->layout().shape());
      snapshot.events.blocks[block].append(*last.rows, last.begin, last.end);
      snapshot.events.add(stream->number, Operation::kUpdate, block, 1);
      snapshot.streams.push_back(std::move(stream));
    }
    return {};
  };
  // The first pass does any reading from disk, and holds up no writer. It stands if nothing was
  // committed meanwhile.
  const Mark before = WEIR_TRY(mark_now(caller.space, caller.principal));
  WEIR_TRY(take());
  if (WEIR_TRY(mark_now(caller.space, caller.principal)) != before)
    WEIR_TRY(caller.space.while_still(caller.principal, take));
  return snapshot;
}

Result<Signups::Progress> Signups::read(const Caller& caller, std::string_view id,
                                        std::string_view bookmark, const Consumer& consumer) {
  const auto [signup, selection] = WEIR_TRY(use(caller, id));
  const std::string& signup_id = signup.id;
  const Bookmark from = WEIR_TRY(decode_bookmark(bookmark, signup_id));
  const Time now = clock_.now();
  const Ticks kept = caller.space.retention().age;
  if (now - from.issued > kept) {
    return unusable_bookmark("changes are kept for " + format_duration(kept));
  }
  const auto outcome =
      read_changes(caller.space, caller.principal, *selection, from.mark, consumer);
  if (outcome.status().code() == Code::kGone) return unusable_bookmark(outcome.status().message());
  WEIR_TRY(outcome.status());
  // Whatever lies before the damage is given out first.
  if (outcome->lost_commits > 0 && outcome->mark == from.mark) {
    return error(Code::kGone,
                 "the next {} commit(s) were lost to damage on the hub's disk. To go on without "
                 "them, use the bookmark in Parameters",
                 outcome->lost_commits)
        .with_parameter("Bookmark", encode_bookmark({outcome->past_loss, now}, signup_id));
  }
  if (const Result<Locked> locked = lock(caller, id, Need::kToSee); locked.ok()) {
    locked->entry->last_read = now;
    locked->entry->read_to = outcome->mark.last_whole_commit();
  }
  return Progress{encode_bookmark({outcome->mark, now}, signup_id),
                  outcome->mark.last_whole_commit()};
}

Result<Signups::Locked> Signups::lock(const Caller& caller, std::string_view id, Need need) {
  WEIR_TRY(caller.principal.authorize(Right::kEnter, caller.space.name().tenant));
  Locked locked;
  {
    const std::lock_guard lock(mutex_);
    const auto& in_namespace = entries_[caller.space.name().key()];
    const auto found = in_namespace.find(fold_case(id));
    if (found == in_namespace.end()) return no_such_signup(id);
    locked.entry = found->second;
  }
  locked.lock = std::unique_lock(locked->mutex);
  if (!locked->selection) return no_such_signup(id);

  const Signup& signup = locked->signup;
  if (need == Need::kToSee ? !may_see(caller, signup) : !owns(caller.principal, signup)) {
    return error(Code::kForbidden, "signup {} {}", quote(id),
                 signup.owner_client == caller.principal.client_id
                     ? "needs the same Community-Id header as when it was created"
                     : "belongs to another client");
  }
  expire_if_idle(*locked.entry);
  if (need != Need::kToSee && signup.state == SignupState::kExpired) {
    return invalid("signup {} expired after {} without use; create a new one", quote(id),
                   format_duration(idle_life_));
  }
  if (need == Need::kToOwnActive && signup.state == SignupState::kActivating) {
    return invalid("signup {} is not active yet; get it by its id to activate it", quote(id));
  }
  return locked;
}

std::vector<std::shared_ptr<Signups::Entry>> Signups::entries_in(const std::string& namespace_key) {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Entry>> found;
  for (const auto& [id, entry] : entries_[namespace_key]) found.push_back(entry);
  return found;
}

Status Signups::erase(Entry& entry) {
  const Signup& signup = entry.signup;
  WEIR_TRY(system_.commit({{signup_key(signup.id)}, {resources_key(signup.id)}}));
  entry.selection = nullptr;
  const std::lock_guard lock(mutex_);
  entries_[signup.namespace_key].erase(signup.id);
  return {};
}

Signup Signups::used_now(Signup signup) const {
  constexpr Ticks kLongestLead = std::chrono::minutes(1);
  signup.used_until = clock_.now() + std::min(idle_life_ / 100, kLongestLead);
  return signup;
}

// These two change the signup even if the disk refuses, so that reading goes on.
void Signups::note_use(Entry& entry) {
  if (clock_.now() <= entry.signup.used_until) return;
  entry.signup = used_now(entry.signup);
  const Status saved = save(entry, entry.signup);
  if (!saved.ok()) warn("a signup's use could not be recorded: {}", saved.message());
}

void Signups::expire_if_idle(Entry& entry) {
  Signup& signup = entry.signup;
  const Time deadline = signup.used_until + idle_life_;
  if (signup.state == SignupState::kExpired || clock_.now() < deadline) return;
  signup.state = SignupState::kExpired;
  signup.modified = deadline;
  const Status saved = save(entry, signup);
  if (!saved.ok()) warn("a signup's expiry could not be recorded: {}", saved.message());
}

Status Signups::save(Entry& entry, Signup signup, std::optional<std::vector<Resource>> resources) {
  std::vector<store::SystemLog::Edit> edits{{signup_key(signup.id), encode_signup(signup)}};
  if (resources) edits.push_back({resources_key(signup.id), encode_resources(*resources)});
  auto selection =
      resources ? WEIR_TRY(selection_of(signup, std::move(*resources))) : entry.selection;
  WEIR_TRY(system_.commit(edits));
  entry.signup = std::move(signup);
  entry.selection = std::move(selection);
  return {};
}

}  // namespace weir::feed
