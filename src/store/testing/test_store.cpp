#include "store/testing/test_store.h"

namespace weir::store {
namespace {

constexpr std::int64_t kTicksPerSecond = 10'000'000;

}  // namespace

TestStore::TestStore(StoreOptions store_options, std::uint64_t seed)
    : disk(seed), options(std::move(store_options)) {
  must(open());
}

Status TestStore::open() {
  store_.reset();
  store_ = WEIR_TRY(Store::open(disk, clock, "data", options));
  return {};
}

void TestStore::restart() {
  store_.reset();
  disk.restore_power();
  must(open());
}

Namespace& TestStore::space() {
  return *must(store_->find_namespace(Principal::hub(), {"default", "default"}));
}

StreamHandle TestStore::stream(std::string_view id) {
  return must(space().catalog(Principal::hub()))->find_stream(id);
}

std::string TestStore::damage() const {
  std::string all;
  for (const std::string& note : store_->status().damage) all += note + "\n";
  return all;
}

WriteRequest TestStore::request(const std::string& id, Operation operation, const Values& values) {
  static const TypePtr type = make_time_series_type("Reading", {{"Value", TypeCode::kDouble}});
  WriteRequest made;
  const StreamHandle existing = stream(id);
  if (!existing) made.new_streams.push_back({id, type});

  const Layout layout(*type);
  const auto block =
      made.batch.block_for(is_removal(operation) ? layout.key_shape() : layout.shape());
  Rows& rows = made.batch.blocks[block];
  for (const auto& [second, value] : values) {
    rows.add_row();
    rows.set_last_key({second * kTicksPerSecond});
    if (!is_removal(operation)) rows.columns[1].words.back() = word_of(value);
  }
  made.batch.add(existing ? existing->number : StreamNumber{WriteRequest::kFirstNewStream},
                 operation, block, values.size());
  return made;
}

Status TestStore::write(const std::string& id, Operation operation, const Values& values) {
  return space().write(Principal::hub(), request(id, operation, values));
}

Values TestStore::read(std::string_view id) {
  const StreamHandle found = must(must(space().catalog(Principal::hub()))->get_stream(id));
  HistoryReader history = must(space().history(Principal::hub()));
  history.open(*found);
  Values values;
  for (Slice slice = must(history.next()); !slice.empty(); slice = must(history.next())) {
    for (std::size_t row = slice.begin; row < slice.end; ++row) {
      values[slice.rows->key(row).word / kTicksPerSecond] =
          float_of<double>(slice.rows->columns[1].words[row]);
    }
  }
  return values;
}

std::string TestStore::newest_log_file(std::string_view folder) {
  std::string newest;
  for (const std::string& path : disk.paths_ending(".log")) {
    if (path.find(folder) != std::string::npos) newest = path;
  }
  return newest;
}

}  // namespace weir::store
