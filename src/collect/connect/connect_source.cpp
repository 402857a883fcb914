#include "collect/connect/connect_source.h"

#include <filesystem>

#include "base/input.h"
#include "base/logging.h"
#include "base/text.h"
#include "client/retry.h"
#include "client/stream_reader.h"
#include "collect/connect/mirror.h"

namespace weir::collect {
namespace {

using namespace std::chrono_literals;

class ConnectSource final : public Source {
 public:
  ConnectSource(const Settings& source, client::ReaderOptions reading,
                std::optional<Ticks> backfill_age)
      : name_(source.text("name")),
        poll_(source.get<Ticks>("poll")),
        backfill_age_(backfill_age),
        origin_(fmt::format(
            "{:016x}", hash_bytes(source.text("url"),
                                  hash_bytes(source.find<std::string>("backfill").value_or(""))))),
        reading_(std::move(reading)),
        mirror_(name_, source.find<std::string>("prefix").value_or("")) {}

  ~ConnectSource() override {
    if (const Status saved = reader_ ? save_state() : Status(); !saved.ok()) {
      warn("source {} will repeat its last changes: {}", quote(name_), saved.message());
    }
  }

  Pace pace() const override { return Pace::kSubscribed; }

  Result<TypeCode> add_tag(const Settings& tag, Ticks /*poll*/) override {
    return tag.blame("name", "this source copies whole streams, and has no tags");
  }

  Status scan(Ticks /*poll*/, Scan& scan) override {
    if (!reader_) WEIR_TRY(start(scan.site));
    if (is_caught_up_ && !reader_->waits()) WEIR_TRY(client::pause(poll_, scan.stop));
    is_caught_up_ = false;
    const client::Changes changes = WEIR_TRY(reader_->poll(scan.stop));
    if (WEIR_TRY(start_over_if_needed(scan.space))) return save_state();
    WEIR_TRY(mirror_.apply(scan.space, reader_->streams(), changes));
    reader_->confirm();
    is_caught_up_ = !changes.has_more && has_polled_;
    has_polled_ = true;

    const auto now = std::chrono::steady_clock::now();
    for (const std::string& warning : changes.warnings) {
      warn("source {}: {}", quote(name_), warning);
      warning_ = warning;
      warn_until_ = now + kWarningShown;
    }
    if (now < warn_until_) scan.warning = warning_;
    has_unsaved_ |= !changes.list.empty();
    if (saved_at_ && now - *saved_at_ < (has_unsaved_ ? kSaveInterval : kIdleSaveInterval))
      return {};
    saved_at_ = now;
    has_unsaved_ = false;
    return save_state();
  }

 private:
  static constexpr Ticks kWarningShown = 1h;
  // After a crash, the changes since then are applied again.
  static constexpr Ticks kSaveInterval = 2s;
  static constexpr Ticks kIdleSaveInterval = 1min;

  // The place that has been reached holds only for the copies that it was reached with.
  Result<bool> start_over_if_needed(const store::Namespace& space) {
    const bool has_other_origin = std::exchange(saved_origin_, origin_) != origin_;
    const store::CatalogView catalog = WEIR_TRY(space.catalog(Principal::hub()));
    return reader_->start_over([&](const client::RemoteStream& remote) {
      return has_other_origin || !mirror_.has_copy(catalog, remote);
    });
  }

  std::string state_folder() const { return site_->data_folder + "/mirrors"; }
  std::string state_name() const {
    return fmt::format("{:016x}.state", hash_bytes(fold_case(name_)));
  }

  Status start(const Site& site) {
    site_ = &site;
    if (backfill_age_) {
      reading_.follow.backfill_from = std::max(site.clock.now() - *backfill_age_, kMinTime);
    }
    auto reader = std::make_unique<client::StreamReader>(reading_, site.clock);
    WEIR_TRY(site.files.make_folder(state_folder()));
    const std::string path = state_folder() + "/" + state_name();
    const Result<Buffer> saved = read_file(site.files, path);
    if (saved.status().code() != Code::kNotFound) {
      WEIR_TRY(saved.status());
      const std::string_view text = saved->view();
      saved_origin_ = text.substr(0, text.find('\n'));
      WEIR_TRY(reader->restore(text.substr(saved_origin_.size())).with_context(path));
    }
    reader_ = std::move(reader);
    return {};
  }

  Status save_state() const {
    return replace_file(site_->files, state_folder(), state_name(),
                        saved_origin_ + '\n' + std::string(trim(reader_->state())));
  }

  const std::string name_;
  const Ticks poll_;
  const std::optional<Ticks> backfill_age_;
  const std::string origin_;  // Differs when the address or the backfill does.
  std::string saved_origin_;
  client::ReaderOptions reading_;
  Mirror mirror_;
  const Site* site_ = nullptr;
  std::unique_ptr<client::StreamReader> reader_;
  bool has_polled_ = false;
  bool is_caught_up_ = false;
  std::string warning_;
  std::chrono::steady_clock::time_point warn_until_;
  std::optional<std::chrono::steady_clock::time_point> saved_at_;
  bool has_unsaved_ = false;
};

Result<client::Selection> selection_to_mirror(const Settings& source,
                                              const std::filesystem::path& folder) {
  client::Selection selection;
  if (source.has("resource_file")) {
    const std::string text =
        WEIR_TRY(source.check("resource_file", read_input(folder / source.text("resource_file"))));
    selection.resources = WEIR_TRY(source.check("resource_file", client::parse_resources(text)));
  }
  const auto ids = source.find<std::vector<std::string>>("streams");
  for (const std::string& id : ids.value_or(std::vector<std::string>())) {
    selection.resources.push_back({id});
  }
  const std::string search = source.find<std::string>("search").value_or("");
  if (!trim(search).empty()) selection.searches.push_back(search);
  if (!selection.empty()) return selection;
  return source.blame("search", "choose streams with search, streams or resource_file");
}

Result<std::unique_ptr<Source>> make_connect(const Settings& source, const std::string& folder) {
  const auto text = [&](std::string_view key) {
    return source.find<std::string>(key).value_or("");
  };
  client::ReaderOptions reading{
      .account = {text("url"), text("remote_tenant"), text("remote_namespace"), text("community"),
                  text("client_id"), text("client_secret")},
      .follow = {.is_mirror = true, .most_events = 100'000, .wait = 1s},
      .rescan = source.get<Ticks>("rescan")};
  client::Account& account = reading.account;
  if (!account.url.starts_with("http://") && !account.url.starts_with("https://")) {
    return source.blame("url", "it must begin with https:// or http://");
  }
  if (account.client_id.empty() != account.client_secret.empty()) {
    return source.blame("client_id", "give both client_id and client_secret, or neither");
  }
  if (source.has("ca_file")) account.ca_file = std::filesystem::path(folder) / text("ca_file");
  reading.selection = WEIR_TRY(selection_to_mirror(source, folder));

  const std::optional<Ticks> age = parse_duration(text("backfill"));
  if (const auto time = parse_time(text("backfill"))) {
    reading.follow.backfill_from = time->utc;
  } else if (same_word(text("backfill"), "all")) {
    reading.follow.backfill_from = kMinTime;
  } else if (source.has("backfill") && !age) {
    return source.blame("backfill",
                        "give all, a duration such as 30d, or a time such as 2026-03-01");
  }
  return std::make_unique<ConnectSource>(source, std::move(reading), age);
}

}  // namespace

SourceKind connect_source_kind() {
  using Kind = Setting::Kind;
  return {
      .name = "connect",
      .help =
          "Copies streams from AVEVA CONNECT or another Weir, and then every change to them. It "
          "has no tags.",
      .settings =
          {
              {.name = "url", .help = "The scheme, host and port of the server.", .required = true},
              {.name = "remote_tenant", .preset = "default", .help = "The tenant there."},
              {.name = "remote_namespace", .preset = "default", .help = "The namespace there."},
              {.name = "community", .help = "Copy streams that are shared with this community."},
              {.name = "client_id", .help = "A client that may read the streams."},
              {.name = "client_secret", .help = "Its secret.", .secret = true},
              {.name = "ca_file", .help = "The certificate to trust, in place of the system's."},
              {.name = "search",
               .help = "Chooses streams. It must equal a whole field, unless it has wildcards, "
                       "field names or operators."},
              {.name = "streams", .kind = Kind::kTextList, .help = "Chooses streams by id."},
              {.name = "resource_file",
               .help = R"(Chooses streams by a file like `[{"id":"a"}]`.)"},
              {.name = "prefix", .help = "Goes before the id of each copy."},
              {.name = "backfill",
               .help = "How much history a new copy gets: `all`, a duration, or that from a time "
                       "on. Without it, the last event."},
              {.name = "rescan",
               .kind = Kind::kDuration,
               .preset = "1m",
               .help = "Time between looks for new streams.",
               .least = 1},
          },
      .make = make_connect,
      .has_tags = false,
  };
}

}  // namespace weir::collect
