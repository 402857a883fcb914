#include "store/checkpoints.h"

#include <deque>
#include <ranges>

#include "base/limits.h"
#include "base/logging.h"
#include "base/numbers.h"
#include "base/text.h"
#include "store/history/history_reader.h"
#include "store/history/segment_builder.h"
#include "store/mirrored_file.h"

namespace weir::store {
namespace {

constexpr std::size_t kBlockCacheBytes = 8 * limits::kMiB;
// Each flush that saw definitions adds a catalog file, until they are rewritten as one.
constexpr std::size_t kMostCatalogFiles = 16;
// Enough to find recent damage while the log can still mend it, and too little to delay the start.
constexpr std::uint64_t kBytesCheckedAtStart = 32 * limits::kMiB;
constexpr const char* kManifestName = "manifest";

std::string name_stream(const SharedCatalog& catalog, StreamNumber number) {
  const CatalogLock view = catalog.view();
  const StreamHandle& stream = view->stream(number);
  return stream ? "stream " + quote(stream->id()) : "a deleted stream";
}

}  // namespace

// A file being written, which must not be taken for rubbish yet.
class Checkpoints::Claim {
 public:
  explicit Claim(Checkpoints& owner) : owner_(owner) {
    const std::lock_guard lock(owner_.state_mutex_);
    number_ = owner_.next_file_number_++;
    owner_.unfinished_files_.insert(number_);
  }
  Claim(const Claim&) = delete;
  ~Claim() {
    const std::lock_guard lock(owner_.state_mutex_);
    owner_.unfinished_files_.erase(number_);
  }
  std::uint64_t number() const { return number_; }

 private:
  Checkpoints& owner_;
  std::uint64_t number_;
};

Checkpoints::Checkpoints(const Environment& environment, std::string folder,
                         const SegmentSizes& sizes, SharedCatalog& catalog, History& history)
    : context_{
          environment,
          std::move(folder),
          [&catalog](StreamNumber number) { return name_stream(catalog, number); },
          [this](const CommitRange& commits) { return log_->start().sequence <= commits.after; },
          LruCache<SegmentContext::Place, Block>(kBlockCacheBytes),
          LruCache<SegmentContext::Place, Page>(kBlockCacheBytes / 4)},
      sizes_(sizes),
      catalog_(catalog),
      history_(history) {}

Status Checkpoints::load() {
  const Environment& environment = context_.environment;
  WEIR_TRY(environment.files.make_folder(context_.folder));
  // Without a manifest the whole log is replayed, and its owner checks that it is all there.
  const auto stored = read_mirrored(environment, context_.folder, kManifestName);
  if (stored.ok()) {
    manifest_ = WEIR_TRY(decode_manifest(stored->view()));
  } else if (stored.status().code() != Code::kNotFound &&
             stored.status().code() != Code::kDamaged) {
    return stored.status();
  }
  next_file_number_ = manifest_.next_file_number;
  WEIR_TRY(load_catalog());

  for (const SegmentInfo& info : manifest_.segments) {
    const std::string path = context_.folder + "/" + segment_name(info.number);
    auto file = environment.files.open(path);
    // An empty file in its place is then handled like any other damage.
    if (file.status().code() == Code::kNotFound) file = environment.files.create(path);
    segments_.push_back(std::make_shared<Segment>(context_, info, WEIR_TRY(file)));
  }
  history_.arrivals().restore(manifest_.arrivals);
  history_.restore(segments_, manifest_.position, manifest_.next_stream_number);
  return {};
}

Status Checkpoints::load_catalog() {
  return catalog_.edit([&](Catalog& catalog) -> Status {
    for (const std::uint64_t number : manifest_.catalog_files) {
      const Buffer stored =
          WEIR_TRY(read_mirrored(context_.environment, context_.folder, catalog_name(number))
                       .with_context("neither copy of a catalog file can be read; restore it"));
      saved_catalog_records_ += WEIR_TRY(load_definitions(stored.view(), catalog));
    }
    catalog.reserve_numbers(manifest_.next_stream_number, manifest_.next_type_number);
    saved_catalog_version_ = catalog.version();
    return {};
  });
}

Position Checkpoints::position() const {
  const std::lock_guard lock(state_mutex_);
  return manifest_.position;
}

Status Checkpoints::flush(std::size_t least_bytes) {
  const std::lock_guard flushing(flush_mutex_);
  if (least_bytes > 0) {
    return history_.unflushed_bytes() >= least_bytes ? flush_frozen(true) : Status();
  }
  // It takes two rounds when an earlier flush failed and left its memtable frozen.
  for (const Position wanted = history_.position(); position().sequence < wanted.sequence;) {
    WEIR_TRY(flush_frozen(false));
  }
  return {};
}

Status Checkpoints::flush_frozen(bool keep_memory) {
  const History::Frozen frozen = history_.freeze();
  const Claim segment_file(*this);
  const auto segment = WEIR_TRY(build_segment(
      segment_file, {position().sequence, frozen.position.sequence},
      [&](SegmentWriter& writer) { return write_memtable(frozen.memtable, writer); }));

  // The catalog may be ahead of the memtable, which is harmless: replay repeats what it holds.
  const Claim catalog_file(*this);
  const SavedCatalog saved = WEIR_TRY(save_catalog(catalog_file));

  const std::lock_guard lock(state_mutex_);
  Manifest manifest = manifest_;
  manifest.position = frozen.position;
  manifest.arrivals = history_.arrivals().last_records();
  manifest.next_stream_number = saved.next_stream_number;
  manifest.next_type_number = saved.next_type_number;
  if (saved.is_whole) manifest.catalog_files.clear();
  if (saved.records > 0) manifest.catalog_files.push_back(catalog_file.number());
  Segments segments = segments_;
  if (segment) segments.push_back(segment);
  WEIR_TRY(publish(std::move(manifest), std::move(segments)));

  history_.finish_flush(segments_, keep_memory);
  saved_catalog_version_ = saved.version;
  saved_catalog_records_ = saved.records + (saved.is_whole ? 0 : saved_catalog_records_);
  return remove_rubbish();
}

Result<Checkpoints::SavedCatalog> Checkpoints::save_catalog(const Claim& file) {
  SavedCatalog saved;
  {
    const std::lock_guard lock(state_mutex_);
    saved.is_whole = manifest_.catalog_files.size() >= kMostCatalogFiles;
  }
  Definitions definitions;
  {
    const CatalogLock catalog = catalog_.view();
    // Rewriting is also worthwhile once most saved records have been replaced.
    const std::size_t needed = catalog->next_stream_number() + catalog->next_type_number() +
                               catalog->view_count() + kCollections;
    saved.is_whole |= saved_catalog_records_ > 2 * needed;
    definitions = catalog->changed_since(saved.is_whole ? 0 : saved_catalog_version_);
    saved.version = catalog->version();
    saved.next_stream_number = catalog->next_stream_number();
    saved.next_type_number = catalog->next_type_number();
  }
  saved.records = definitions.size();
  if (saved.records == 0) return saved;
  Buffer encoded;
  encode_definitions(definitions, encoded);
  WEIR_TRY(write_mirrored(context_.environment.files, context_.folder, catalog_name(file.number()),
                          encoded.view()));
  return saved;
}

Result<bool> Checkpoints::merge(const std::stop_token& stop, const HistoryLimits& limits) {
  const std::lock_guard merging(merge_mutex_);
  const Segments all = segments();
  for (const auto& segment : all) {
    if (!segment->awaiting_rebuild()) continue;
    const Status rebuilt = rebuild(segment, stop);
    // Intact events must not stay unreadable for want of, say, disk space.
    if (!rebuilt.ok() && !stop.stop_requested()) {
      warn("a damaged segment cannot be rebuilt: {}", rebuilt.message());
      segment->give_up_rebuild();
    }
    return true;
  }

  // The result is written before the inputs go, and writes must still find room meanwhile.
  const std::uint64_t room = WEIR_TRY(context_.environment.files.free_bytes(context_.folder)) / 2;
  const Time now = context_.environment.clock.now();
  std::optional<Expiry> expiry = limiter_.plan(all, limits, now);
  const auto plan = expiry ? MergePlan{0, expiry->segments}
                           : plan_merge(all, std::min(room, limits.largest_segment()));
  if (!plan) return false;
  const auto neighbours = std::span(all).subspan(plan->first, plan->count);
  const Segments inputs(neighbours.begin(), neighbours.end());

  Expired expired;
  const auto first_kept = [&](StreamNumber number) {
    return first_kept_key(number, expiry->before);
  };
  const Claim file(*this);
  auto merged = build_segment(
      file, {inputs.front()->info().commits.after, inputs.back()->info().commits.last},
      [&](SegmentWriter& writer) {
        return write_merged(inputs, plan->first == 0, writer, stop,
                            expiry ? FirstKept(first_kept) : nullptr, expired);
      });
  if (!merged.ok() && std::ranges::any_of(inputs, [](const auto& input) {
        return input->awaiting_rebuild().has_value();
      })) {
    return true;
  }
  WEIR_TRY(replace(inputs, {WEIR_TRY(merged)}, expired));
  if (expiry) limiter_.note_done(*expiry, file.number());
  return true;
}

// A stream keeps its last event however old, and one that is not keyed by time keeps all.
Result<std::int64_t> Checkpoints::first_kept_key(StreamNumber number, Time wanted) const {
  const StreamHandle stream = catalog_.view()->stream(number);
  if (!stream || !stream->layout().key().is_time()) return INT64_MIN;
  HistoryReader history(history_);
  const Slice last = WEIR_TRY(history.last(*stream));
  return last.empty() ? ticks_of(wanted)
                      : std::min(ticks_of(wanted), last.rows->key(last.begin).word);
}

HistoryUse Checkpoints::use() const {
  const std::lock_guard lock(state_mutex_);
  return {bytes_of(segments_), manifest_.expired};
}

Status Checkpoints::rebuild(const std::shared_ptr<const Segment>& damaged,
                            const std::stop_token& stop) {
  std::deque<Claim> files;
  Segments rebuilt;
  for (CommitRange left = damaged->info().commits; left.after < left.last;) {
    if (stop.stop_requested()) return {Code::kUnavailable, "the rebuild was stopped"};
    Memtable memtable(history_.memtable_bytes());
    const CommitRange done{left.after,
                           WEIR_TRY(replay_into(memtable, *log_, left, history_.memtable_bytes()))};
    rebuilt.push_back(
        WEIR_TRY(build_segment(files.emplace_back(*this), done, [&](SegmentWriter& writer) {
          return write_memtable(memtable, writer);
        })));
    left.after = done.last;
  }
  const Extent place = damaged->awaiting_rebuild().value();
  damaged->report(place.begin, place.end, "nothing was lost, as it was rebuilt from the log");
  return replace({damaged}, std::move(rebuilt));
}

Status Checkpoints::replace(const Segments& inputs, Segments outputs, const Expired& expired) {
  std::erase(outputs, nullptr);
  const std::lock_guard lock(state_mutex_);
  Segments segments = segments_;
  const auto first = std::ranges::find(segments, inputs.front());
  segments.insert(segments.erase(first, first + std::ssize(inputs)), outputs.begin(),
                  outputs.end());
  Manifest manifest = manifest_;
  manifest.expired.add(expired);
  WEIR_TRY(publish(std::move(manifest), std::move(segments)));
  history_.replace_segments(segments_);
  return remove_rubbish();
}

Segments Checkpoints::segments() const {
  const std::lock_guard lock(state_mutex_);
  return segments_;
}

Result<std::shared_ptr<const Segment>> Checkpoints::build_segment(
    const Claim& claim, const CommitRange& commits,
    const std::function<Status(SegmentWriter&)>& fill) {
  FileSystem& files = context_.environment.files;
  const std::string path = context_.folder + "/" + segment_name(claim.number());
  const auto file = WEIR_TRY(files.create(path));
  SegmentWriter writer(file, claim.number(), sizes_);
  const Status filled = fill(writer);
  auto info = filled.ok() ? writer.finish() : filled;
  if (info.ok() && !info->pages.empty()) {
    WEIR_TRY(files.sync_folder(context_.folder));
    info->commits = commits;
    return std::make_shared<const Segment>(context_, *info, file);
  }
  // At once, since the failure may be a full disk.
  static_cast<void>(files.remove(path));
  WEIR_TRY(info.status());
  return std::shared_ptr<const Segment>();
}

Status Checkpoints::publish(Manifest manifest, Segments segments) {
  manifest.next_file_number = next_file_number_;
  manifest.segments.clear();
  for (const auto& segment : segments) manifest.segments.push_back(segment->info());
  // If this fails, either manifest may be the one on disk, so the files of both must stay.
  WEIR_TRY(write_mirrored(context_.environment.files, context_.folder, kManifestName,
                          encode_manifest(manifest).view()));
  manifest_ = std::move(manifest);
  segments_ = std::move(segments);
  return {};
}

Status Checkpoints::attach(const Log& log) {
  log_ = &log;
  {
    const std::lock_guard lock(state_mutex_);
    // A killed process can leave a manifest that is renamed into place but not yet durable.
    WEIR_TRY(context_.environment.files.sync_folder(context_.folder));
    WEIR_TRY(remove_rubbish());
  }
  std::uint64_t bytes = 0;
  const Segments all = segments();
  for (const auto& segment : all | std::views::reverse) {
    bytes += segment->info().bytes;
    if (bytes > kBytesCheckedAtStart) break;
    const Status verified = segment->verify();
    if (!segment->awaiting_rebuild()) WEIR_TRY(verified);
    if (verified.ok()) continue;
    WEIR_TRY(merge({}));
    // Reports the loss if the rebuild was given up.
    if (!segment->awaiting_rebuild()) WEIR_TRY(segment->verify());
  }
  return {};
}

Status Checkpoints::remove_rubbish() {
  std::set<std::uint64_t> needed = unfinished_files_;
  needed.insert(manifest_.catalog_files.begin(), manifest_.catalog_files.end());
  for (const SegmentInfo& segment : manifest_.segments) needed.insert(segment.number);

  FileSystem& files = context_.environment.files;
  for (const std::string& name : WEIR_TRY(files.list(context_.folder))) {
    const auto number = parse_integer<std::uint64_t>(name.substr(0, name.find('.')));
    if (number && !needed.contains(*number)) WEIR_TRY(files.remove(context_.folder + "/" + name));
  }
  return {};
}

}  // namespace weir::store
