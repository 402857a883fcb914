#include "weir/connection.h"

#include <set>

#include "base/text.h"
#include "client/entry.h"
#include "client/retry.h"
#include "client/stream_reader.h"
#include "model/event_reader.h"
#include "model/type_json.h"

namespace weir::sdk {
namespace {

using link::percent_encode;

void or_throw(const Status& status) {
  if (!status.ok()) throw Error(std::string(status.message()), status.code() == Code::kUnavailable);
}

template <typename T>
T or_throw(Result<T> result) {
  or_throw(result.status());
  return *std::move(result);
}

void add_entries(const client::RemoteChange& change, std::vector<Entry>& entries) {
  const client::EntryForm form(*change.stream->type);
  const KeyCodec& key = change.stream->layout().key();
  const std::size_t step = change.rows_per_item();
  EventWriter writer;
  Buffer value;
  for (std::size_t row = change.begin; row < change.end; row += step) {
    Entry& entry =
        entries.emplace_back(change.stream->id(), std::string(operation_name(change.operation)),
                             key.format(change.rows->key(row)));
    if (is_removal(change.operation)) {
      entry.end = key.format(change.rows->key(row + step - 1));
      continue;
    }
    value.clear();
    form.write_value(value, writer, *change.rows, row);
    entry.value = value.view();
    entry.quality = form.quality(*change.rows, row);
  }
}

}  // namespace

struct Follower::Parts {
  explicit Parts(client::ReaderOptions options) : reader(std::move(options), clock) {}

  SystemClock clock;
  client::StreamReader reader;
  bool keeps_signup = false;
};

Follower::Follower(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Follower::Follower(Follower&&) noexcept = default;

Follower::~Follower() {
  // One that cannot be deleted expires by itself.
  if (parts_ && !parts_->keeps_signup) static_cast<void>(parts_->reader.close());
}

Poll Follower::poll() {
  const client::Changes changes = or_throw(parts_->reader.poll());
  Poll poll{.warnings = changes.warnings};
  for (const client::RemoteChange& change : changes.list) add_entries(change, poll.entries);
  parts_->reader.confirm();
  return poll;
}

std::string Follower::state() {
  parts_->keeps_signup = true;
  return parts_->reader.state();
}

struct Connection::Parts {
  std::string call(std::string method, std::string path, std::string_view body = "") {
    return or_throw(
        client::call_patiently(space.client(), {std::move(method), std::move(path), {}, body}, {}));
  }

  client::RemoteStream describe(const std::string& id) {
    auto [streams, refusals] = or_throw(space.describe({.ids = {id}}, {}));
    if (streams.empty()) throw Error(refusals.at(0).reason, false);
    return std::move(streams.front());
  }

  client::RemoteSpace space;
  std::set<std::string> takes_samples;
};

Connection::Connection(const Login& login)
    : parts_(std::make_unique<Parts>(
          client::RemoteSpace({login.url, login.tenant, login.space, login.community,
                               login.client_id, login.client_secret, login.ca_file}))) {}
Connection::Connection(Connection&&) noexcept = default;
Connection::~Connection() = default;

void Connection::create_stream(const std::string& id) {
  if (!or_throw(parts_->space.describe({.ids = {id}}, {})).streams.empty()) return;
  const TypePtr type = make_time_series_type("weir.Sample", {{"Value", TypeCode::kDouble}});
  Buffer body;
  JsonWriter json(body);
  write_type(json, *type);
  // CONNECT may answer 302 for a type that exists. If it does not, the next call says so.
  or_throw(parts_->space.client().send({"POST", "~/Types/" + type->id, {}, body.view()}));
  body.clear();
  JsonWriter(body).begin_object().member("Id", id).member("TypeId", type->id).end_object();
  parts_->call("POST", client::stream_path(id), body.view());
}

void Connection::write(const std::string& id, const std::vector<Sample>& samples) {
  // A server would pass over these names in a type that lacks them, and store its defaults.
  if (!parts_->takes_samples.contains(id)) {
    const client::RemoteStream stream = parts_->describe(id);
    const Field* time = stream.layout().find("Timestamp");
    if (time == nullptr || !time->is_key() || stream.layout().find("Value") == nullptr) {
      or_throw(invalid("stream {} has no Timestamp and Value; use write_json", quote(id)));
    }
    parts_->takes_samples.insert(id);
  }
  Buffer body;
  JsonWriter json(body);
  json.begin_array();
  for (const auto& [at, value] : samples) {
    json.begin_object().member("Timestamp",
                               kUnixEpoch + std::chrono::floor<Ticks>(at.time_since_epoch()));
    write_json_number(json.key("Value").raw_value(), value);
    json.end_object();
  }
  json.end_array();
  write_json(id, body.str());
}

void Connection::write_json(const std::string& id, const std::string& events) {
  parts_->call("PUT", client::stream_path(id) + "/Data", events);
}

std::vector<Entry> Connection::read(const std::string& id, const std::string& start,
                                    const std::string& end) {
  const client::RemoteStream stream = parts_->describe(id);
  const std::string window = fmt::format(
      "{}/Data?startIndex={}&endIndex={}&count=100000&continuationToken=", client::stream_path(id),
      percent_encode(start), percent_encode(end));
  std::vector<Entry> entries;
  std::string token;
  do {
    std::string page = parts_->call("GET", window + percent_encode(std::exchange(token, "")));
    for (const auto& [name, value] : or_throw(client::split_object(page))) {
      if (same_word(name, "ContinuationToken")) token = client::plain_text(value);
      if (!same_word(name, "Results")) continue;
      Rows rows(stream.layout().shape());
      or_throw(read_events(value, stream.layout(), rows));
      add_entries({&stream, Operation::kUpdate, &rows, 0, rows.size()}, entries);
    }
  } while (!token.empty());
  return entries;
}

std::vector<StreamInfo> Connection::search(const std::string& query) {
  const SystemClock clock;
  client::StreamReader reader({parts_->space.account(), {{query}}}, clock);
  or_throw(reader.select());
  std::vector<StreamInfo> found;
  for (const client::RemoteStream* stream : reader.streams()) {
    const Stream& definition = stream->definition;
    found.push_back({definition.id, definition.name, definition.description, definition.type_id});
  }
  return found;
}

Follower Connection::follow(const std::string& query, const std::vector<std::string>& ids,
                            const std::string& state) const {
  client::ReaderOptions options{parts_->space.account()};
  if (!trim(query).empty()) options.selection.searches.push_back(query);
  for (const std::string& id : ids) options.selection.resources.push_back({id});
  auto parts = std::make_unique<Follower::Parts>(std::move(options));
  parts->keeps_signup = !state.empty();
  if (!state.empty()) or_throw(parts->reader.restore(state));
  return Follower(std::move(parts));
}

}  // namespace weir::sdk
