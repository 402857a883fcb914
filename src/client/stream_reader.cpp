#include "client/stream_reader.h"

#include "base/text.h"

namespace weir::client {
namespace {

constexpr std::int64_t kStateVersion = 1;

// Differs when the user has chosen differently.
std::string mark_of_selection(const ReaderOptions& options) {
  const auto& [account, selection, follow, rescan] = options;
  Buffer text;
  JsonWriter json(text);
  json.value(account.tenant).value(account.space).value(account.community);
  for (const std::string& search : selection.searches) json.value(search);
  for (const auto& [id, tenant, space] : selection.resources)
    json.value(id).value(tenant).value(space);
  return fmt::format("{:016x}", hash_bytes(text.view()));
}

}  // namespace

StreamReader::StreamReader(ReaderOptions options, const Clock& clock)
    : options_(std::move(options)), clock_(clock), selection_mark_(mark_of_selection(options_)) {}

Status StreamReader::restore(std::string_view state) {
  const Json json = Json::parse(state);
  if (json["version"].integer() != kStateVersion) {
    return invalid("it is not the state of a Stream Reader of this version");
  }
  for (const Json& space : json["namespaces"].items()) {
    WEIR_TRY(Follower(options_.account, options_.follow, clock_).restore(space));
  }
  WEIR_TRY(json.status());
  saved_ = json;
  saved_text_ = state;
  return {};
}

std::string StreamReader::state() const {
  if (saved_) return saved_text_;
  Buffer text;
  JsonWriter json(text);
  json.begin_object().member("version", kStateVersion).member("selection", selection_mark_);
  json.key("namespaces").begin_array();
  for (const Follower& follower : followers_) {
    const Account& account = follower.account();
    json.begin_object().member("tenant", account.tenant).member("namespace", account.space);
    follower.save(json);
    json.end_object();
  }
  json.end_array().end_object();
  return text.str();
}

Follower& StreamReader::follower_for(const Account& account) {
  for (Follower& follower : followers_) {
    if (same_name(follower.account().tenant, account.tenant) &&
        same_name(follower.account().space, account.space)) {
      return follower;
    }
  }
  return followers_.emplace_back(account, options_.follow, clock_);
}

Status StreamReader::select(const std::stop_token& stop) {
  const std::vector<SelectionPart> parts =
      WEIR_TRY(locate(options_.account, options_.selection, stop));
  if (!selected_ && saved_) followers_.clear();
  for (const SelectionPart& part : parts) follower_for(part.account);
  const bool has_changed = saved_ && (*saved_)["selection"].text() != selection_mark_;
  for (const Json& space : saved_ ? (*saved_)["namespaces"].items() : std::vector<Json>()) {
    Account account = options_.account;
    account.tenant = space["tenant"].text();
    account.space = space["namespace"].text();
    WEIR_TRY(follower_for(account).restore(space));
  }

  for (Follower& follower : followers_) {
    const auto part = std::ranges::find_if(
        parts, [&](auto& each) { return &follower_for(each.account) == &follower; });
    WEIR_TRY(follower.select(part == parts.end() ? SelectionPart() : *part, has_changed, stop));
  }
  if (streams().empty()) return {};
  if (followers_.size() > 1) options_.follow.wait = {};
  saved_.reset();
  selected_ = clock_.now();
  return {};
}

Result<Changes> StreamReader::poll(const std::stop_token& stop) {
  if (!selected_ || (options_.rescan && abs(clock_.now() - *selected_) >= *options_.rescan)) {
    WEIR_TRY(select(stop));
  }
  if (!selected_) {
    std::string message = "no stream is selected";
    for (const Follower& follower : followers_) {
      for (const std::string& warning : follower.warnings()) message += "; " + warning;
    }
    followers_.clear();
    return Status(Code::kNotFound, message);
  }
  Changes changes;
  for (Follower& follower : followers_) {
    WEIR_TRY(follower.poll(changes, stop));
    changes.warnings.insert(changes.warnings.end(), follower.warnings().begin(),
                            follower.warnings().end());
  }
  return changes;
}

void StreamReader::confirm() {
  for (Follower& follower : followers_) follower.confirm();
}

bool StreamReader::start_over(const std::function<bool(const RemoteStream&)>& is_wanted) {
  bool any = false;
  for (Follower& follower : followers_) any |= follower.start_over(is_wanted);
  return any;
}

std::vector<const RemoteStream*> StreamReader::streams() const {
  std::vector<const RemoteStream*> all;
  for (const Follower& follower : followers_)
    std::ranges::copy(follower.streams(), back_inserter(all));
  return all;
}

bool StreamReader::waits() const {
  return options_.follow.wait > Ticks() && selected_ && followers_.front().is_weir();
}

Status StreamReader::close(const std::stop_token& stop) {
  Status outcome;
  for (Follower& follower : followers_) {
    if (const Status status = follower.delete_signup(stop); !status.ok()) outcome = status;
  }
  return outcome;
}

}  // namespace weir::client
