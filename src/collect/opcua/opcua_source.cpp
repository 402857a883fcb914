#include "collect/opcua/opcua_source.h"

#include "collect/opcua/subscriptions.h"
#include "collect/value_types.h"

namespace weir::collect {
namespace {

class OpcUaSource final : public Source {
 public:
  OpcUaSource(opcua::Login login, const Settings& source)
      : pace_(source.text("mode") == "poll" ? Pace::kPolled : Pace::kSubscribed),
        keys_by_arrival_(source.text("timestamps") == "arrival"),
        sampling_{source.find<Ticks>("sampling_interval"),
                  static_cast<std::uint32_t>(source.get<std::int64_t>("queue_size")),
                  source.text("report") == "timestamp"},
        session_(std::move(login)) {}

  Pace pace() const override { return pace_; }

  Result<TypeCode> add_tag(const Settings& tag, Ticks poll) override {
    opcua::NodeName node = WEIR_TRY(tag.check("node", opcua::NodeName::parse(tag.text("node"))));
    if (pace_ == Pace::kPolled) groups_[poll].push_back(static_cast<std::uint32_t>(items_.size()));
    items_.push_back({std::move(node), poll});
    return read_value_type(tag);
  }

  Status scan(Ticks poll, Scan& scan) override {
    Status status = pace_ == Pace::kPolled ? read_group(poll, scan) : follow(scan);
    for (Reading& reading : scan.readings) reading.keyed_by_arrival = keys_by_arrival_;
    if (status.ok()) scan.warning = session_.expiry_warning(scan.site.clock.now());
    return status;
  }

  void report_all_again() override {
    if (pace_ == Pace::kSubscribed) start_over();
  }

 private:
  void start_over() {
    subscriptions_.reset();
    session_.close();
  }

  Status read_group(Ticks poll, Scan& scan) {
    // A server may end a session that sits idle between polls, which is no fault of the tags.
    if (!session_.is_connected() || !session_.check_server(scan.stop).ok()) {
      WEIR_TRY(session_.connect(scan.site, scan.stop));
    }
    return read_items(session_, items_, groups_.at(poll), scan);
  }

  Status follow(Scan& scan) {
    if (subscriptions_ && !subscriptions_->is_sound() && session_.is_connected()) start_over();
    if (!session_.is_connected()) {
      if (!WEIR_TRY(session_.connect(scan.site, scan.stop))) subscriptions_.reset();
      // Only now can the old session be closed; the next scan does that.
      if (subscriptions_ && !subscriptions_->is_sound()) return {};
      if (subscriptions_) WEIR_TRY(subscriptions_->resume(scan));
    }
    if (!subscriptions_) subscriptions_.emplace(session_, items_, sampling_);
    WEIR_TRY(session_.check_server(scan.stop));
    return subscriptions_->step(scan);
  }

  const Pace pace_;
  const bool keys_by_arrival_;
  const opcua::Sampling sampling_;
  std::vector<opcua::Item> items_;
  std::map<Ticks, std::vector<std::uint32_t>> groups_;
  opcua::Session session_;
  std::optional<opcua::Subscriptions> subscriptions_;
};

Result<std::unique_ptr<Source>> make_opcua(const Settings& source, const std::string& folder) {
  return std::make_unique<OpcUaSource>(WEIR_TRY(opcua::Login::read(source, folder)), source);
}

}  // namespace

SourceKind opcua_source_kind() {
  using Kind = Setting::Kind;
  const SettingList reading{
      {.name = "mode",
       .preset = "subscribe",
       .help = "With `subscribe`, the server sends its changes once every `poll`.",
       .choices = {"subscribe", "poll"}},
      {.name = "sampling_interval",
       .kind = Kind::kDuration,
       .help = "How often the server looks for a change; `0s` is as often as it can. Without it, "
               "`poll`."},
      {"queue_size",
       Kind::kInteger,
       "100",
       "Changes that the server is asked to keep for each tag until they are sent.",
       false,
       {},
       1,
       100'000},
      {.name = "report",
       .preset = "value",
       .help = "`timestamp` also has the server send a steady value whose time has changed.",
       .choices = {"value", "timestamp"}},
      {.name = "timestamps",
       .preset = "source",
       .help = "`arrival` keys events by the hub's clock, for a server whose own is wrong.",
       .choices = {"source", "arrival"}},
  };
  return {
      .name = "opcua",
      .help = "Follows the variables of an OPC UA server. It only ever reads.",
      .settings = joined({opcua::Login::settings(), reading}),
      .tag_settings =
          {
              {.name = "node",
               .help = "Such as `nsu=urn:plant;s=Pump1.Flow`. `ns=2;i=7` works too, but a server "
                       "may renumber its namespaces.",
               .required = true},
              value_type_setting({}, "Without it, the stream is made when the first value comes."),
          },
      .make = make_opcua,
  };
}

}  // namespace weir::collect
