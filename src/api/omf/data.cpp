#include "api/omf/data.h"

#include "api/omf/definitions.h"
#include "base/short_text.h"
#include "base/text.h"
#include "model/event_parser.h"
#include "model/tick_collisions.h"

namespace weir::api::omf {
namespace {

// A long message lets go of the catalog this often, so that it holds up no other write.
constexpr std::size_t kEventsPerView = 4096;
constexpr std::size_t kTypicalItemBytes = 96;

template <std::size_t Size>
bool is_called(const ondemand::field& member, const char (&quoted)[Size]) {
  const std::string_view given(member.key().raw(), Size - 1);
  // Most members differ in their first letter, in either case.
  if ((given[0] | ' ') != quoted[0]) return false;
  return equals_short(given, {quoted, Size - 1}) || same_word(given, quoted);
}

// In place if it has no escapes, since reading a fresh copy stalls the processor.
bool read_text(ondemand::value& value, std::string_view& text) {
  const std::string_view token = value.raw_json_token();
  if (token.size() < 2 || token.back() != '"' || token.find('\\') != token.npos) {
    return value.get_string().get(text) == simdjson::SUCCESS;
  }
  text = token.substr(1, token.size() - 2);
  return value.get_raw_json_string().error() == simdjson::SUCCESS;
}

class DataReader {
 public:
  DataReader(Operation operation, const store::Namespace& space, const Principal& principal)
      : operation_(operation), space_(space), principal_(principal) {}

  Result<store::WriteRequest> read(std::string_view json) {
    JsonArrayBody body(json);
    request_.removes_if_present = operation_ == Operation::kRemove;
    request_.batch.changes.reserve(json.size() / kTypicalItemBytes);
    std::size_t number = 0;
    ondemand::array items = WEIR_TRY(body.open("items"));
    for (auto item : items) {
      ++number;
      const Status status = item.error() ? not_json(item.error()) : read_item(item.value_unsafe());
      if (!status.ok()) return status.with_context(fmt::format("item {}", number));
    }
    catalog_.reset();
    WEIR_TRY(body.check_end());
    WEIR_TRY(check_collisions());
    return std::move(request_);
  }

 private:
  Status read_item(ondemand::value value) {
    ondemand::object item;
    if (value.get_object().get(item) != simdjson::SUCCESS) return invalid("expected an object");
    bool has_container = false;
    bool is_static = false;
    bool has_values = false;
    bool values_came_first = false;
    for (auto outcome : item) {
      if (outcome.error()) return not_json(outcome.error());
      ondemand::field& member = outcome.value_unsafe();
      if (is_called(member, R"(containerid")")) {
        if (std::exchange(has_container, true)) return invalid("containerid appears twice");
        WEIR_TRY(choose_stream(member.value()));
      } else if (is_called(member, R"(values")")) {
        if (std::exchange(has_values, true)) return invalid("values appears twice");
        values_came_first = !has_container;
        if (has_container) WEIR_TRY(read_values(member.value()));
      } else {
        is_static |= is_called(member, R"(typeid")") || is_called(member, R"(properties")");
        WEIR_TRY(parser_.skip(member.value()));
      }
    }
    if (!has_container) return is_static ? Status() : invalid("containerid is missing");
    if (!has_values) return invalid("values is missing");
    if (!values_came_first) return {};
    WEIR_TRY(parsed(item.reset()));
    for (auto outcome : item) {
      ondemand::field member = WEIR_TRY(parsed(outcome));
      if (is_called(member, R"(values")")) WEIR_TRY(read_values(member.value()));
    }
    return {};
  }

  Status choose_stream(ondemand::value& value) {
    if (!read_text(value, id_)) return invalid("containerid: expected text");
    if (!catalog_) catalog_.emplace(WEIR_TRY(space_.catalog(principal_)));
    const store::Catalog& catalog = catalog_->unchecked();
    // Senders mostly repeat their streams in the order in which those were created.
    const store::StoredStream* stream = catalog.stream(StreamNumber{index_of(stream_) + 1}).get();
    if (stream == nullptr || stream->is_deleted() || !equals_short(stream->id(), id_)) {
      stream =
          (id_.find('/') == id_.npos ? catalog.find_stream(id_) : catalog.find_stream(sds_id(id_)))
              .get();
    }
    is_absent_ = stream == nullptr;
    if (is_absent_)
      return operation_ == Operation::kRemove ? Status() : store::no_such_stream(sds_id(id_));
    WEIR_TRY(catalog_->permits().require(Permission::kWrite, stream->access, stream->kKind,
                                         stream->id()));
    stream_ = stream->number;
    if (const store::StreamHandle& soon = catalog.stream(StreamNumber{index_of(stream_) + 3})) {
      __builtin_prefetch(soon->id().data());
    }
    if (stream->type == type_) return {};
    type_ = stream->type;
    block_ = request_.batch.block_for(operation_ == Operation::kRemove ? type_->layout->key_shape()
                                                                       : type_->layout->shape());
    return {};
  }

  Status read_values(ondemand::value& value) {
    if (is_absent_) return parser_.skip(value);
    ondemand::array events;
    if (value.get_array().get(events) != simdjson::SUCCESS)
      return invalid("values: expected an array");
    std::size_t count = 0;
    for (auto event : events) {
      ++count;
      const Status status =
          event.error() ? not_json(event.error()) : read_event(event.value_unsafe());
      if (!status.ok()) {
        return status.with_context(fmt::format("container {}: value {}", quote(id_), count))
            .with_parameter("StreamId", sds_id(id_));
      }
    }
    request_.batch.add(stream_, operation_, block_, count);
    return {};
  }

  Status read_event(ondemand::value event) {
    const Layout& layout = *type_->layout;
    Rows& rows = request_.batch.blocks[block_];
    if (++events_ % kEventsPerView == 0) catalog_.reset();
    if (events_ % 256 == 0) WEIR_TRY(check_batch_size(request_.batch.bytes()));
    if (operation_ != Operation::kRemove) return parser_.read_event(event, layout, rows);
    removed_.reset(layout.shape());
    WEIR_TRY(parser_.read_event(event, layout, removed_));
    if (!parser_.had_whole_key(layout))
      return invalid("a value to delete needs every index property");
    rows.add_row();
    rows.set_last_key(removed_.key(0));
    return {};
  }

  Status check_collisions() {
    if (parser_.below_ticks().empty()) return {};
    std::vector<std::pair<StreamNumber, KeyView>> keys;
    for (const Change& change : request_.batch.changes) {
      for (std::size_t row = change.first; row < change.end(); ++row)
        keys.emplace_back(change.stream, request_.batch.rows_of(change).key(row));
    }
    const auto collision =
        find_tick_collision(parser_.below_ticks(), [&](std::size_t index) { return keys[index]; });
    if (!collision) return {};
    return invalid("the message's values {} and {} {}", collision->first + 1, collision->second + 1,
                   kTickCollisionMessage);
  }

  const Operation operation_;
  const store::Namespace& space_;
  const Principal& principal_;
  std::optional<store::CatalogView> catalog_;
  EventParser parser_;
  store::WriteRequest request_;
  std::size_t events_ = 0;
  Rows removed_;

  // Of the current item.
  std::string_view id_;
  bool is_absent_ = false;
  StreamNumber stream_{};
  store::TypeHandle type_;
  std::uint32_t block_ = 0;
};

}  // namespace

Result<store::WriteRequest> read_omf_data(std::string_view json, Operation operation,
                                          const store::Namespace& space,
                                          const Principal& principal) {
  return DataReader(operation, space, principal).read(json);
}

}  // namespace weir::api::omf
