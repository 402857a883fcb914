#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "client/follower.h"
#include "client/retry.h"

namespace weir::client {
namespace {

// CONNECT throttles, while for Weir a check costs only by the number of streams.
constexpr Ticks kAccessCheckInterval = std::chrono::minutes(1);
constexpr Ticks kAccessCheckIntervalPerStream = std::chrono::microseconds(10);
// A busy stream never gives an empty page.
constexpr auto kLongestDrain = std::chrono::seconds(10);
// Weir fills a page well past this unless it has no more.
constexpr std::size_t kShortPageBytes = 512 * limits::kKiB;

}  // namespace

Status Follower::read(Changes& changes, const std::stop_token& stop) {
  pending_ = confirmed_;
  pending_.polled = clock_.now();
  if (!options_.change_broker) {
    std::vector<std::string> refused;
    for (const Followed& followed : pending_.streams) {
      if (followed.is_refused && confirmed_.polled) refused.push_back(followed.id);
    }
    WEIR_TRY(describe_again(pending_, refused, stop));
    for (Followed& followed : pending_.streams) followed.need = Need::kLastValue;
    return read_last_values(changes, stop);
  }

  // What was hidden of a stream must come before its new changes, which would cover the gap.
  if (confirmed_.polled && std::ranges::any_of(pending_.streams, [](const Followed& followed) {
        return followed.is_refused && followed.highest;
      })) {
    WEIR_TRY(check_access(true, stop));
  }
  WEIR_TRY(read_last_values(changes, stop));
  for (Followed& followed : pending_.streams) {
    WEIR_TRY(read_history(followed, changes, stop));
    if (followed.need == Need::kNothing) continue;
    changes.has_more = true;
    return {};
  }
  if (confirmed_.polled) WEIR_TRY(read_updates(changes, stop));
  // Only when nothing is waiting, since a deleted stream's last changes can still be read.
  const Ticks interval = is_weir() ? kAccessCheckIntervalPerStream * std::ssize(pending_.streams)
                                   : kAccessCheckInterval;
  if (changes.has_more || (access_checked_ && abs(*pending_.polled - *access_checked_) < interval))
    return {};
  access_checked_ = pending_.polled;
  return check_access(false, stop);
}

void Follower::finish_decoding(EventDecoder decoder, Changes& changes) {
  const std::size_t listed = changes.list.size();
  for (const auto& [stream, cause] : std::move(decoder).finish(changes)) {
    warn(fmt::format("an event of stream {} does not fit its type and is left out: {}",
                     quote(stream->id()), cause));
  }
  note_keys(changes, listed);
}

void Follower::note_keys(const Changes& changes, std::size_t from) {
  for (const RemoteChange& change : std::span(changes.list).subspan(from)) {
    Followed& followed = pending_.streams[*place_of(change.stream->id())];
    if (is_removal(change.operation) || change.stream->type != followed.stream->type) continue;
    for (std::size_t row = change.begin; row < change.end; ++row) {
      const KeyView key = change.rows->key(row);
      if (!followed.highest || key > *followed.highest) followed.highest = Key(key);
    }
  }
}

Status Follower::read_last_values(Changes& changes, const std::stop_token& stop) {
  std::vector<std::string> ids;
  for (Followed& followed : pending_.streams) {
    if (followed.need != Need::kLastValue) continue;
    followed.need = Need::kNothing;
    if (followed.stream != nullptr && !followed.is_refused) ids.push_back(followed.id);
  }
  if (ids.empty()) return {};

  RemoteSpace::LastEvents last;
  if (is_weir() && options_.change_broker && !confirmed_.polled) {
    auto snapshot = WEIR_TRY(RemoteSignup(space_.client(), pending_.signup, stop).snapshot());
    last = std::move(snapshot.last);
    pending_.bookmark = std::move(snapshot.bookmark);
  } else {
    last = WEIR_TRY(space_.last_events(ids, stop));
  }
  for (const auto& [id, reason] : last.refusals) refuse(pending_.streams[*place_of(id)], reason);

  // Weir leaves out a stream that has gone, like one that is empty, and one may have appeared.
  std::vector<bool> has_event(pending_.streams.size());
  std::vector<std::string> doubtful;
  for (const auto& [id, event] : last.events) {
    if (const auto place = place_of(id)) has_event[*place] = true;
  }
  for (std::size_t place = 0; place < has_event.size(); ++place) {
    const Followed& followed = pending_.streams[place];
    const bool may_have_gone = !options_.change_broker && followed.highest && !followed.is_refused;
    if (has_event[place] ? followed.stream == nullptr : may_have_gone)
      doubtful.push_back(followed.id);
  }
  WEIR_TRY(describe_again(pending_, doubtful, stop));

  std::deque<std::string_view> events;
  EventDecoder decoder;
  for (const auto& [id, event] : last.events) {
    const auto place = place_of(id);
    if (!place || pending_.streams[*place].stream == nullptr) continue;
    decoder.add(*pending_.streams[*place].stream, Operation::kUpdate,
                {&events.emplace_back(event), 1});
  }
  finish_decoding(std::move(decoder), changes);
  return {};
}

// Leaves the need as it is if the poll fills up first.
Status Follower::read_history(Followed& followed, Changes& changes, const std::stop_token& stop) {
  if (followed.stream == nullptr) followed.need = Need::kNothing;
  if (followed.need != Need::kHistory) return {};
  const Time from = options_.backfill_from.value_or(kMinTime);
  if (!followed.highest && from > kMinTime && followed.stream->layout().key().is_time()) {
    followed.highest = Key({ticks_of(from) - 1});
  }
  while (followed.need == Need::kHistory && changes.events < options_.most_events) {
    Result<std::string> reply = space_.history(*followed.stream, followed.highest, stop);
    if (is_refusal(reply.status())) {
      refuse(followed, reply.status().message());
      return {};
    }
    WEIR_TRY(reply.status().with_context("the history of " + quote(followed.id)));
    const auto events = split_array(*reply);
    WEIR_TRY(garbled(events.status()));

    const std::optional<Key> before = followed.highest;
    EventDecoder decoder;
    decoder.add(*followed.stream, Operation::kUpdate, *events);
    finish_decoding(std::move(decoder), changes);
    const bool has_moved = followed.highest && (!before || KeyView(*before) < *followed.highest);
    if (!has_moved) followed.need = Need::kNothing;
  }
  return {};
}

Status Follower::read_updates(Changes& changes, const std::stop_token& stop) {
  RemoteSignup signup(space_.client(), pending_.signup, stop);
  const auto deadline = std::chrono::steady_clock::now() + kLongestDrain;
  for (bool is_first = true;; is_first = false) {
    const bool may_wait = is_first && is_weir() && changes.list.empty();
    Result<std::string> reply =
        signup.updates(pending_.bookmark, is_weir(), may_wait ? options_.wait : Ticks());
    // What has been read so far is good, and the next poll meets the expiry.
    if (!is_first && reply.status().code() == Code::kGone) break;
    WEIR_TRY(reply.status());
    const Result<UpdatesPage> page = split_updates(*reply);
    WEIR_TRY(garbled(page.status()));
    WEIR_TRY(add_page(*page, changes, stop));
    pending_.bookmark = page->bookmark;
    if (page->entries.empty() || (is_weir() && reply->size() < kShortPageBytes)) return {};
    if (changes.events >= options_.most_events || std::chrono::steady_clock::now() > deadline)
      break;
  }
  changes.has_more = true;
  return {};
}

// Weir marks where a stream that is deleted or retyped ends, and with it its old type.
Status Follower::add_page(const UpdatesPage& page, Changes& changes, const std::stop_token& stop) {
  std::vector<Followed*> owners;
  std::vector<const RemoteStream*> streams;
  std::set<std::string> doubtful;
  for (const UpdatesPage::Entry& entry : page.entries) {
    const auto place = place_of(entry.id);
    Followed* owner = owners.emplace_back(place ? &pending_.streams[*place] : nullptr);
    const bool is_doubtful = owner != nullptr && (owner->stream == nullptr || owner->is_refused ||
                                                  doubtful.contains(owner->id));
    streams.push_back(owner == nullptr || is_doubtful ? nullptr : owner->stream);
    if (owner != nullptr && (is_doubtful || entry.ends_stream)) doubtful.insert(owner->id);
  }
  WEIR_TRY(describe_again(pending_, {doubtful.begin(), doubtful.end()}, stop));

  EventDecoder decoder;
  for (std::size_t index = 0; index < owners.size(); ++index) {
    if (owners[index] == nullptr) continue;
    const UpdatesPage::Entry& entry = page.entries[index];
    const RemoteStream* stream = streams[index] != nullptr ? streams[index] : owners[index]->stream;
    if (stream == nullptr) continue;  // It came and went unseen, and has been reported.
    if (!entry.deleted_type_id.empty() &&
        !same_name(entry.deleted_type_id, stream->type->definition->id)) {
      warn(
          fmt::format("stream {} had the type {} for a while; its events of that time are gone, "
                      "and are left out",
                      quote(entry.id), quote(entry.deleted_type_id)));
      continue;
    }
    decoder.add(*stream, entry.operation, std::span(page.events).subspan(entry.first, entry.count));
  }
  finish_decoding(std::move(decoder), changes);

  std::set<Followed*> ended;
  for (std::size_t index = 0; index < owners.size(); ++index) {
    if (!ended.empty()) ended.erase(owners[index]);
    if (owners[index] != nullptr && page.entries[index].ends_stream) ended.insert(owners[index]);
  }
  for (Followed* followed : ended) followed->highest.reset();
  return {};
}

// A stream that may no longer be read simply gives no updates, so it has to be asked about.
Status Follower::check_access(bool only_gaps, const std::stop_token& stop) {
  std::vector<bool> is_closed(pending_.streams.size());
  RemoteSignup signup(space_.client(), pending_.signup, stop);
  const auto closed_ids = signup.inaccessible_ids();
  if (closed_ids.status().code() == Code::kGone) return {};
  WEIR_TRY(closed_ids.status());
  for (const std::string& id : *closed_ids) {
    if (const auto place = place_of(id)) is_closed[*place] = true;
  }
  std::vector<std::string> reopened;
  for (std::size_t place = 0; place < is_closed.size(); ++place) {
    Followed& followed = pending_.streams[place];
    if (only_gaps && (is_closed[place] || !followed.highest)) continue;
    if (is_closed[place] && !followed.is_refused) refuse(followed, "it is missing or forbidden");
    if (!is_closed[place] && followed.is_refused && confirmed_.polled) {
      if (!followed.highest && !options_.is_mirror) followed.need = Need::kLastValue;
      if (followed.highest) {
        warn(
            fmt::format("stream {} can be read again. The gap is filled from history, so "
                        "corrections and removals inside it may be missing, and events may repeat",
                        quote(followed.id)));
      }
      fall_behind(followed);
      reopened.push_back(followed.id);
    }
  }
  return describe_again(pending_, reopened, stop);
}

}  // namespace weir::client
