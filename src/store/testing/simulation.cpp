#include "store/testing/simulation.h"

#include <random>

#include "base/numbers.h"
#include "store/testing/model.h"
#include "store/testing/test_store.h"

namespace weir::store {
namespace {

using namespace std::chrono_literals;

constexpr int kSteps = 150;
constexpr int kKeys = 40;
// The first letter gives the kind of key.
constexpr std::array kStreamIds{"t1", "t2", "t3", "s1", "s2", "c1"};

void require(bool holds, std::string_view what) {
  if (!holds) throw std::runtime_error(std::string(what));
}

TypePtr type_of(std::string_view stream) {
  if (stream[0] == 't') return make_time_series_type("Timed", {{"Value", TypeCode::kDouble}});
  const auto property = [](const char* id, TypeCode code, bool is_key) {
    return Property{.id = id, .type = std::make_shared<Type>(Type{.code = code}), .is_key = is_key};
  };
  Type type{.id = "Named", .properties = {property("Name", TypeCode::kString, true)}};
  if (stream[0] == 'c') {
    type = {.id = "Compound",
            .properties = {property("A", TypeCode::kInt32, true),
                           property("B", TypeCode::kString, true)}};
  }
  type.properties.push_back(property("Value", TypeCode::kString, false));
  return std::make_shared<Type>(type);
}

// These keep the order of the model's keys.
Key key_of(std::string_view stream, int key) {
  if (stream[0] == 't') return Key({key == kKeys ? ticks_of(kMaxTime) : key * 10'000'000LL});
  const bool is_compound = stream[0] == 'c';
  static const KeyCodec compound({TypeCode::kInt32, TypeCode::kString});
  static const KeyCodec text({TypeCode::kString});
  return must(is_compound ? compound.parse(fmt::format("{}|{}", key / 8 - 2, key % 8))
                          : text.parse(fmt::format("{:02}", key)));
}

std::pair<int, int> row_at(std::string_view stream, const Rows& rows, std::size_t row) {
  int key = 0;
  while (key < kKeys && KeyView(key_of(stream, key)) < rows.key(row)) ++key;
  if (rows.columns.size() == 1) return {key, 0};
  const Column& values = rows.columns[1];
  return {key, values.is_text() ? parse_integer<int>(values.text(row)).value()
                                : static_cast<int>(float_of<double>(values.words[row]) * 4)};
}

StoreOptions tiny_sizes(std::uint64_t seed) {
  StoreOptions options;
  options.namespaces.retention.age = 1h;
  options.namespaces.memtable_bytes = 500 + seed % 7 * 500;
  options.namespaces.log_file_bytes = 600;
  options.namespaces.segment_sizes = {1 + seed % 5 * 3, 1 + seed % 3, 1 + seed % 4};
  return options;
}

class Simulation {
 public:
  Simulation(std::uint64_t seed, const std::string& ignored_syncs)
      : random_(seed), test_(tiny_sizes(seed), seed) {
    test_.disk.ignore_syncs_of(ignored_syncs);
  }

  void run() {
    for (int step = 0; step < kSteps; ++step) {
      take_step();
      if (!test_.disk.has_power()) recover(true);
    }
    recover(true);
  }

 private:
  int below(int bound) { return static_cast<int>(random_() % bound); }
  std::string any_stream() { return kStreamIds.at(below(kStreamIds.size())); }

  void take_step() {
    const int roll = below(100);
    if (roll < 50) return write();
    if (roll < 53) return delete_stream();
    if (roll < 70) return check_reads();
    if (roll < 80) return allow_disk_failure(test_.space().flush());
    if (roll < 86) return allow_disk_failure(test_.space().merge().status());
    if (roll < 90) {
      test_.clock.advance(below(90) * 1min);
      return allow_disk_failure(test_.space().trim_log());
    }
    if (roll < 92) return recover(below(2) == 0);
    may_fail_ = true;
    roll < 96 ? test_.disk.fail_once_after(below(12)) : test_.disk.cut_power_after(below(25));
  }

  void allow_disk_failure(const Status& status) const {
    require(status.ok() || (may_fail_ && status.code() == Code::kUnavailable), status.message());
  }

  Model::Change random_change() {
    Model::Change change{any_stream(), static_cast<Operation>(below(5))};
    if (change.operation == Operation::kRemoveWindow) {
      const int first = below(kKeys);
      change.rows = {{first, 0}, {std::min(kKeys - 1, first + below(12)), 0}};
      return change;
    }
    const auto found = model_.streams.find(change.stream);
    for (int rows = 1 + below(change.operation == Operation::kUpdate ? 20 : 3); rows > 0; --rows) {
      int key = below(kKeys);
      if (change.operation >= Operation::kReplace && found != model_.streams.end()) {
        const auto stored = found->second.lower_bound(key);
        if (stored != found->second.end() && below(10) > 0) key = stored->first;
      }
      change.rows.emplace_back(key, is_removal(change.operation) ? 0 : below(10'000));
    }
    return change;
  }

  void add_to_request(const Model::Change& change, WriteRequest& request) {
    const TypePtr type = type_of(change.stream);
    const StreamHandle existing = test_.stream(change.stream);
    auto number =
        static_cast<StreamNumber>(WriteRequest::kFirstNewStream + request.new_streams.size());
    if (existing) {
      number = existing->number;
    } else {
      request.new_streams.push_back({change.stream, type});
    }
    const Layout layout(*type);
    const auto block =
        request.batch.block_for(is_removal(change.operation) ? layout.key_shape() : layout.shape());
    Rows& rows = request.batch.blocks[block];
    for (const auto& [key, value] : change.rows) {
      rows.add_row();
      rows.set_last_key(key_of(change.stream, key));
      if (is_removal(change.operation)) continue;
      layout.find("Value")->set_last(rows, {word_of(value / 4.0), 0, std::to_string(value)});
    }
    request.batch.add(number, change.operation, block, change.rows.size());
  }

  void write() {
    Model after = model_;
    Code expected = Code::kOk;
    WriteRequest request;
    for (int changes = 1 + below(2); changes > 0; --changes) {
      const Model::Change change = random_change();
      add_to_request(change, request);
      if (expected == Code::kOk) expected = after.apply(change);
    }
    settle(test_.space().write(Principal::hub(), std::move(request)), expected, std::move(after));
  }

  void delete_stream() {
    const std::string id = any_stream();
    Model after = model_;
    const bool exists = after.streams.contains(id);
    const Model::Events events = after.streams[id];
    const bool is_timed = id[0] == 't';
    // The window of an empty stream is its default key, which the model has no number for.
    if (exists && events.empty() && !is_timed) return;
    if (exists) {
      after.apply({id,
                   Operation::kRemoveWindow,
                   {{is_timed ? 0 : events.begin()->first, 0},
                    {is_timed ? kKeys : events.rbegin()->first, 0}}});
    }
    after.streams.erase(id);
    settle(test_.space().delete_stream(Principal::hub(), id), exists ? Code::kOk : Code::kNotFound,
           std::move(after));
  }

  void settle(const Status& status, Code expected, Model after) {
    if (status.code() == Code::kUnavailable) {
      allow_disk_failure(status);
      if (expected == Code::kOk) unanswered_.push_back(std::move(after));
      return;
    }
    require(status.code() == expected,
            fmt::format("a write gave the wrong answer: {}", status.message()));
    if (!status.ok()) return;
    model_ = std::move(after);
    unanswered_.clear();
  }

  std::vector<std::pair<int, int>> read(const StoredStream& stream, const KeyRange& range,
                                        Direction direction) {
    HistoryReader history = must(test_.space().history(Principal::hub()));
    history.open(stream, range, direction);
    std::vector<std::pair<int, int>> rows;
    for (Slice slice = must(history.next()); !slice.empty(); slice = must(history.next())) {
      auto place = direction == Direction::kForward ? rows.end() : rows.begin();
      for (std::size_t row = slice.begin; row < slice.end; ++row) {
        place = rows.insert(place, row_at(stream.id(), *slice.rows, row)) + 1;
      }
    }
    return rows;
  }

  void check_reads() {
    const std::string id = any_stream();
    const StreamHandle stream = test_.stream(id);
    require(model_.streams.contains(id) == (stream != nullptr), "a stream is missing or extra");
    if (!stream) return;
    const Model::Events& events = model_.streams[id];
    const int first = below(kKeys);
    const int last = first + below(kKeys - first);
    const std::vector<std::pair<int, int>> expected(events.lower_bound(first),
                                                    events.upper_bound(last));
    require(read(*stream, {key_of(id, first), key_of(id, last)},
                 static_cast<Direction>(below(2))) == expected,
            "a window differs");

    HistoryReader history = must(test_.space().history(Principal::hub()));
    for (const bool wants_last : {false, true}) {
      const Slice one = must(wants_last ? history.last(*stream) : history.first(*stream));
      require(one.end - one.begin == (events.empty() ? 0 : 1), "first or last is not one event");
      require(events.empty() ||
                  row_at(id, *one.rows, one.begin) ==
                      std::pair<int, int>(wants_last ? *events.rbegin() : *events.begin()),
              "first or last differs");
    }
  }

  // With only the changes that the log still holds.
  Model read_everything() {
    Model found;
    for (const std::string id : kStreamIds) {
      const StreamHandle stream = test_.stream(id);
      if (!stream) continue;
      const auto rows = read(*stream, {}, Direction::kForward);
      require(std::ranges::is_sorted(rows), "history is out of order");
      found.streams[id] = {rows.begin(), rows.end()};
    }
    CommitReader log = must(test_.space().commits(Principal::hub()));
    for (auto sequence = log.start().sequence + 1; sequence <= log.end().sequence; ++sequence) {
      const CommitReader::Step step = must(log.read(sequence, {0, UINT32_MAX}));
      require(step.commit != nullptr, "a commit is lost");
      for (const Change& change : step.commit->batch.changes) {
        const StreamHandle stream =
            must(test_.space().catalog(Principal::hub())).unchecked().stream(change.stream);
        require(stream != nullptr, "the log has changes of an unknown stream");
        found.feed.push_back({stream->id(), change.operation});
        for (std::size_t row = change.first; row < change.end(); ++row) {
          found.feed.back().rows.push_back(
              row_at(stream->id(), step.commit->batch.rows_of(change), row));
        }
      }
    }
    is_trimmed_ = log.start().sequence > 0;
    return found;
  }

  void recover(bool cut_power) {
    test_.close();
    if (cut_power) test_.disk.restore_power();
    if (below(4) == 0) test_.disk.cut_power_after(below(10));
    for (Status opened = test_.open(); !opened.ok() || !test_.disk.has_power();
         opened = test_.open()) {
      require(opened.ok() || opened.code() == Code::kUnavailable, opened.message());
      test_.close();
      test_.disk.restore_power();
    }
    test_.disk.cut_power_after(-1);
    test_.disk.fail_once_after(-1);
    may_fail_ = false;

    // A write that was not answered may have landed, whole.
    const Model found = read_everything();
    unanswered_.push_back(model_);
    const auto match = std::ranges::find_if(unanswered_, [&](const Model& candidate) {
      const auto& feed = candidate.feed;
      return candidate.streams == found.streams &&
             (is_trimmed_ ? feed.size() >= found.feed.size() : feed.size() == found.feed.size()) &&
             std::equal(found.feed.rbegin(), found.feed.rend(), feed.rbegin());
    });
    require(match != unanswered_.end(), "recovery lost or invented changes");
    model_ = *match;
    unanswered_.clear();
    for (const std::string& note : test_.store().status().damage) {
      require(note.find("incomplete record") != std::string::npos, note);
    }
  }

  std::mt19937_64 random_;
  TestStore test_;
  Model model_;
  std::vector<Model> unanswered_;
  bool may_fail_ = false;
  bool is_trimmed_ = false;
};

}  // namespace

std::string simulate(std::uint64_t seed, const std::string& ignored_syncs) {
  try {
    Simulation(seed, ignored_syncs).run();
    return "";
  } catch (const std::runtime_error& difference) {
    return difference.what();
  }
}

}  // namespace weir::store
