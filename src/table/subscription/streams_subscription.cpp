#include <boost/unordered/unordered_flat_map.hpp>

#include <thread>

#include "base/hash.h"
#include "model/event_writer.h"
#include "model/field_values.h"
#include "model/json_writer.h"
#include "model/table_stream.h"
#include "model/tag.h"
#include "table/subscription/subscription.h"

namespace weir::table {
namespace {

// Gives a JSON message for each matching stream whose last event or definition has changed.
class StreamWatcher final : public link::Receiver {
 public:
  StreamWatcher(Search search, Ticks pace, const Opening& opening)
      : search_(std::move(search)),
        pace_(pace),
        space_(*opening.space),
        // The table's rows are open to readers, so it shows only what they may read anyway.
        reader_{.tenant = space_.name().tenant, .greatest_right = Right::kRead},
        keep_only_(opening.keep_only) {}

  Status receive(std::vector<Delivery>& out, std::chrono::milliseconds wait) override {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_look_) {
      std::this_thread::sleep_until(std::min(next_look_, now + wait));
      return {};
    }
    next_look_ = now + pace_;
    const std::uint64_t sequence = WEIR_TRY(space_.commits(reader_)).end().sequence;
    return std::exchange(sequence_, sequence) == sequence ? Status() : look(out);
  }

  Status acknowledge() override {
    const auto ids = std::exchange(remaining_ids_, std::nullopt);
    return ids && keep_only_ ? keep_only_(*ids) : Status();
  }

 private:
  Status look(std::vector<Delivery>& out) {
    const auto listing = WEIR_TRY(space_.catalog(reader_)).streams();
    std::vector<store::StreamHandle> streams = listing.search(search_);
    std::erase_if(streams, [](const auto& stream) { return is_table(stream->definition); });
    store::HistoryReader history = WEIR_TRY(space_.history(reader_));
    boost::unordered_flat_map<std::uint32_t, std::uint64_t> hashes;
    std::size_t known = 0;
    Buffer message;
    for (const store::StreamHandle& stream : streams) {
      message.clear();
      describe(message, *stream, WEIR_TRY(history.last(*stream)));
      const std::uint64_t hash = hashes[index_of(stream->number)] = hash_bytes(message.view());
      const auto before = hashes_.find(index_of(stream->number));
      known += before != hashes_.end() ? 1 : 0;
      if (before == hashes_.end() || before->second != hash) out.push_back({message.str()});
    }
    if (!std::exchange(has_looked_, true) || known < hashes_.size()) {
      remaining_ids_.emplace();
      for (const store::StreamHandle& stream : streams) remaining_ids_->insert(stream->id());
    }
    hashes_ = std::move(hashes);
    return {};
  }

  // What is missing is null, so that it does not keep an earlier value.
  void describe(Buffer& message, const store::StoredStream& stream, const store::Slice& last) {
    const Layout& layout = stream.layout();
    JsonWriter json(message);
    const auto member = [&](std::string_view name, const Field* field) {
      json.key(name);
      if (field == nullptr || last.empty()) return void(json.null());
      events_.write_member(json.raw_value(), layout, *field, *last.rows, last.begin);
    };
    const Field* value = layout.find("Value");
    const auto key = std::ranges::find_if(layout.fields(), &Field::is_key);
    const bool is_number = value != nullptr && is_measurable(*value) &&
                           (is_numeric(value->scalar) || value->scalar == TypeCode::kBoolean) &&
                           (last.empty() || value->is_key() ||
                            std::isfinite(number_at(*value, *last.rows, last.begin)));
    json.begin_object().member("stream", stream.id());
    member("time", layout.key().is_time() ? &*key : nullptr);
    member("value", is_number ? value : nullptr);
    member("text", is_number ? nullptr : value);
    member("quality", layout.find("Quality"));
    member("status", layout.find("Status"));
    json.member_or_null("unit", tag::metadata_of(stream.definition, tag::kUnitKey));
    json.member_or_null("name", stream.definition.name).key("metadata").begin_object();
    for (const auto& [name, text] : stream.definition.metadata) json.member(name, text);
    json.end_object();
    if (!last.empty())
      events_.write_event(json.key("event").raw_value(), layout, *last.rows, last.begin);
    json.end_object();
  }

  const Search search_;
  const Ticks pace_;
  const store::Namespace& space_;
  const Principal reader_;
  const std::function<Status(const std::set<std::string>&)> keep_only_;
  EventWriter events_;
  std::chrono::steady_clock::time_point next_look_;
  std::optional<std::uint64_t> sequence_;
  bool has_looked_ = false;
  boost::unordered_flat_map<std::uint32_t, std::uint64_t> hashes_;
  std::optional<std::set<std::string>> remaining_ids_;
};

Result<SubscriptionPlan> plan_streams_subscription(const SubscriptionSettings& settings) {
  if (settings.table.text("format") != "json" || settings.table.has("stream_prefix"))
    return settings.own.blame("type", "needs the format json, and no stream_prefix");
  const Search search = WEIR_TRY(settings.own.check(
      "query", Search::parse(settings.own.text("query"), Search::BareTerms::kIdOnly)));
  SubscriptionPlan plan = settings.plan("streams");
  plan.open = [search, pace = settings.table.get<Ticks>("realtime_limit")](
                  const Opening& opening,
                  const std::stop_token& /*stop*/) -> Result<std::unique_ptr<link::Receiver>> {
    if (opening.space == nullptr) return invalid("only a running hub has streams to show");
    return std::make_unique<StreamWatcher>(search, pace, opening);
  };
  return plan;
}

}  // namespace

SubscriptionKind streams_subscription() {
  return {.name = "streams",
          .help =
              "The last event of each stream that matches, looked up at the real-time limit. "
              "It needs no columns.",
          .settings = joined({{{.name = "query",
                                .help = "A [search](search.md) whose bare terms match ids.",
                                .required = true}},
                              shared_subscription_settings()}),
          .plan = plan_streams_subscription,
          .usual_columns = {{{"name", "stream"}},
                            {{"name", "time"}, {"type", "time"}},
                            {{"name", "value"}, {"type", "number"}},
                            {{"name", "text"}},
                            {{"name", "unit"}},
                            {{"name", "quality"}},
                            {{"name", "status"}}}};
}

}  // namespace weir::table
