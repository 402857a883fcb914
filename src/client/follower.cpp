#include "client/follower.h"

#include "base/text.h"

namespace weir::client {
namespace {

// CONNECT keeps changes for this long, and may not say that it has dropped some.
constexpr Ticks kLongestSafeGap = std::chrono::minutes(60);
constexpr std::size_t kMostWarnings = 100;

}  // namespace

std::vector<const RemoteStream*> Follower::streams() const {
  std::vector<const RemoteStream*> found;
  for (const Followed& followed : confirmed_.streams) {
    if (followed.stream != nullptr) found.push_back(followed.stream);
  }
  return found;
}

Status Follower::restore(const Json& saved) {
  confirmed_ = WEIR_TRY(read_progress(saved, space_, definitions_));
  drop_all_but(std::vector(confirmed_.streams.size(), true));
  return {};
}

std::optional<std::size_t> Follower::place_of(std::string_view id) const {
  std::string scratch;
  const auto found = places_.find(fold_case(id, scratch));
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

Follower::Followed& Follower::follow(const std::string& id) {
  const auto [entry, is_new] = places_.emplace(fold_case(id), confirmed_.streams.size());
  if (!is_new) return confirmed_.streams[entry->second];
  std::erase_if(confirmed_.dropped_ids, [&](auto& dropped) { return same_name(dropped, id); });
  const bool joins_late = options_.is_mirror && confirmed_.polled;
  return confirmed_.streams.emplace_back(Followed{
      .id = id, .need = options_.backfill_from || joins_late ? Need::kHistory : Need::kLastValue});
}

void Follower::drop_all_but(const std::vector<bool>& is_chosen) {
  std::vector<Followed> kept;
  places_.clear();
  for (std::size_t place = 0; place < is_chosen.size(); ++place) {
    Followed& followed = confirmed_.streams[place];
    if (is_chosen[place]) {
      places_.emplace(fold_case(followed.id), kept.size());
      kept.push_back(std::move(followed));
    } else if (followed.is_signed_up) {
      confirmed_.dropped_ids.push_back(followed.id);
    }
  }
  confirmed_.streams = std::move(kept);
}

void Follower::define(Followed& followed, RemoteStream stream) {
  const RemoteStream* before = followed.stream;
  if (before != nullptr && before->type != stream.type) {
    followed.highest.reset();
    if (options_.is_mirror) followed.need = Need::kHistory;
  }
  if (before == nullptr || before->type != stream.type || before->definition != stream.definition) {
    followed.stream = &definitions_.emplace_back(std::move(stream));
  }
}

void Follower::warn(std::string warning) {
  if (warnings_.size() > kMostWarnings || std::ranges::count(warnings_, warning) > 0) return;
  warnings_.push_back(warnings_.size() < kMostWarnings ? std::move(warning)
                                                       : "there are more warnings than these");
}

void Follower::refuse(Followed& followed, std::string_view reason) {
  warn(fmt::format("stream {} of namespace {} cannot be read: {}", quote(followed.id),
                   quote(account().space), reason));
  followed.is_refused = true;
  followed.need = Need::kNothing;
}

Status Follower::select(const SelectionPart& part, bool only_these, const std::stop_token& stop) {
  const auto is_known = [&](std::string_view id) {
    const auto place = place_of(id);
    return has_selected_ && place && confirmed_.streams[*place].stream != nullptr;
  };
  auto [streams, refusals] =
      WEIR_TRY(space_.describe({part.queries, part.ids, options_.is_mirror, is_known}, stop));

  std::vector<bool> is_chosen;
  const auto choose = [&](const std::string& id) -> Followed& {
    Followed& followed = follow(id);
    is_chosen.resize(confirmed_.streams.size());
    is_chosen[&followed - confirmed_.streams.data()] = true;
    return followed;
  };
  for (RemoteStream& stream : streams) {
    Followed& followed = choose(stream.id());
    // Weir's changes say where the old type ends, and those before that point still have it.
    if (followed.stream != nullptr && followed.stream->type != stream.type && is_weir() &&
        !confirmed_.bookmark.empty()) {
      continue;
    }
    if (!confirmed_.polled) {
      followed.is_refused = false;
      followed.need = options_.backfill_from ? Need::kHistory : Need::kLastValue;
    }
    define(followed, std::move(stream));
  }
  for (const auto& [id, reason] : refusals) {
    Followed& followed = choose(id);
    if (!followed.is_refused || !has_selected_) refuse(followed, reason);
  }
  is_chosen.resize(confirmed_.streams.size());
  if (only_these && !has_selected_) drop_all_but(is_chosen);
  has_selected_ = true;
  return {};
}

Status Follower::describe_again(Progress& progress, const std::vector<std::string>& ids,
                                const std::stop_token& stop) {
  if (ids.empty()) return {};
  auto [streams, refusals] =
      WEIR_TRY(space_.describe({.ids = ids, .with_tags = options_.is_mirror}, stop));
  for (RemoteStream& stream : streams) {
    if (const auto place = place_of(stream.id())) {
      progress.streams[*place].is_refused = false;
      define(progress.streams[*place], std::move(stream));
    }
  }
  for (const auto& [id, reason] : refusals) {
    if (const auto place = place_of(id)) refuse(progress.streams[*place], reason);
  }
  return {};
}

bool Follower::start_over(const std::function<bool(const RemoteStream&)>& is_wanted) {
  bool any = false;
  for (Followed& followed : confirmed_.streams) {
    if (!followed.highest || followed.stream == nullptr || !is_wanted(*followed.stream)) continue;
    followed.highest.reset();
    followed.need = Need::kHistory;
    any = true;
  }
  return any;
}

// An event stamped in the future must not hide those that have come since the last poll.
void Follower::fall_behind(Followed& followed) const {
  if (followed.need != Need::kNothing) return;
  followed.need = Need::kHistory;
  if (followed.highest && followed.stream->layout().key().is_time() && confirmed_.polled) {
    followed.highest->word = std::min(followed.highest->word, ticks_of(*confirmed_.polled));
  }
}

Status Follower::sign_up(const std::stop_token& stop) {
  std::vector<std::string> ids;
  for (const Followed& followed : confirmed_.streams) {
    if (confirmed_.signup.empty() || !followed.is_signed_up) ids.push_back(followed.id);
  }
  const bool is_new = confirmed_.signup.empty();
  const auto note_signed_up = [&] {
    for (Followed& followed : confirmed_.streams) followed.is_signed_up = true;
    confirmed_.dropped_ids.clear();
  };
  if (is_new) {
    confirmed_.signup = WEIR_TRY(RemoteSignup::create(space_.client(), ids, stop));
    note_signed_up();
  }
  RemoteSignup signup(space_.client(), confirmed_.signup, stop);
  if (confirmed_.bookmark.empty()) confirmed_.bookmark = WEIR_TRY(signup.activate());
  if (!is_new && !(ids.empty() && confirmed_.dropped_ids.empty())) {
    WEIR_TRY(signup.edit(ids, confirmed_.dropped_ids));
    note_signed_up();
  }
  return {};
}

Status Follower::note_gap(std::string_view cause, const std::stop_token& stop) {
  warn(
      fmt::format("{}. The gap is filled from history, so corrections and removals inside it may "
                  "be missing, and events may repeat",
                  cause));
  std::vector<std::string> ids;
  for (Followed& followed : confirmed_.streams) {
    fall_behind(followed);
    if (is_weir() || followed.stream == nullptr) ids.push_back(followed.id);
  }
  return describe_again(confirmed_, ids, stop);
}

Status Follower::poll(Changes& changes, const std::stop_token& stop) {
  if (confirmed_.streams.empty()) {
    WEIR_TRY(delete_signup(stop));
    pending_ = confirmed_;
    return {};
  }
  if (!options_.change_broker) return read(changes, stop);

  if (confirmed_.polled && clock_.now() - *confirmed_.polled > kLongestSafeGap) {
    const std::string cause = fmt::format("the last poll was over 60 minutes ago, at {}",
                                          format_time(*confirmed_.polled));
    if (is_weir()) warn(cause);
    if (!is_weir()) WEIR_TRY(note_gap(cause, stop));
  }
  const auto attempt = [&]() -> Status {
    WEIR_TRY(sign_up(stop));
    return read(changes, stop);
  };
  const std::size_t listed = changes.list.size();
  Status outcome = attempt();
  if (outcome.code() != Code::kGone) return outcome;

  changes.list.resize(listed);
  if (confirmed_.polled) {
    WEIR_TRY(note_gap(fmt::format("the signup or its bookmark has expired ({}), so the reader has "
                                  "signed up again",
                                  outcome.message()),
                      stop));
  }
  WEIR_TRY(delete_signup(stop));
  return attempt();
}

void Follower::confirm() {
  std::swap(confirmed_, pending_);
  warnings_.clear();
}

Status Follower::delete_signup(const std::stop_token& stop) {
  if (confirmed_.signup.empty()) return {};
  const Status status = RemoteSignup(space_.client(), confirmed_.signup, stop).remove();
  if (status.code() == Code::kUnavailable) return status.with_context("deleting the signup");
  confirmed_.signup.clear();
  confirmed_.bookmark.clear();
  return {};
}

}  // namespace weir::client
