#include "api/line_protocol/translate.h"

#include "api/line_protocol/stream_ids.h"
#include "api/line_protocol/targets.h"
#include "base/text.h"
#include "model/json_writer.h"
#include "model/tick_collisions.h"

namespace weir::api::line_protocol {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

// A long request lets go of the catalog this often, so that it holds up no other write.
constexpr int kPointsPerView = 4096;
constexpr std::size_t kTypicalLineBytes = 48;

struct Instant {
  std::int64_t ticks = 0;
  std::uint8_t nanoseconds_past = 0;
};

std::optional<Instant> to_instant(std::int64_t timestamp, nanoseconds precision) {
  Instant instant;
  if (precision == 1ns) {
    instant.ticks = timestamp / 100 - (timestamp % 100 < 0 ? 1 : 0);
    instant.nanoseconds_past = static_cast<std::uint8_t>((timestamp % 100 + 100) % 100);
  } else if (__builtin_mul_overflow(timestamp, precision.count() / 100, &instant.ticks)) {
    return std::nullopt;
  }
  if (Ticks(instant.ticks) < kMinTime - kUnixEpoch ||
      Ticks(instant.ticks) > kMaxTime - kUnixEpoch) {
    return std::nullopt;
  }
  instant.ticks += ticks_of(kUnixEpoch);
  return instant;
}

// For a stream that was not made by line protocol: any float takes a float, and any integer an
// integer that it can hold.
Status convert(const FieldValue& field, TypeCode wanted, Scalar& out) {
  if (wanted == TypeCode::kSingle ? field.type != TypeCode::kDouble
                                  : !is_integer(wanted) || !is_integer(field.type)) {
    return invalid("it holds {} values, and this is a {}", type_code_name(wanted),
                   type_code_name(field.type));
  }
  Buffer digits;
  write_scalar_json(digits, field.type, {.word = field.word});
  return parse_scalar(wanted, digits.view(), out);
}

class Translator {
 public:
  Translator(std::string_view text, nanoseconds precision, Time now)
      : text_(text), precision_(precision), now_{ticks_of(now)}, scanner_(text) {}

  Result<store::WriteRequest> run(const store::Namespace& space, const Principal& principal) {
    WEIR_TRY(check_encoding());
    request_.batch.changes.reserve(text_.size() / kTypicalLineBytes);
    while (scanner_.find_point()) {
      const store::CatalogView catalog = WEIR_TRY(space.catalog(principal));
      int points = 0;
      do {
        const Status status = add_point(catalog.unchecked());
        if (!status.ok()) return at_line(status, scanner_.offset());
      } while (++points < kPointsPerView && scanner_.find_point());
      WEIR_TRY(check_batch_size(request_.batch.bytes()));
    }
    if (!nanoseconds_past_.empty()) WEIR_TRY(check_collisions());
    request_.batch.group_by_stream();
    return std::move(request_);
  }

 private:
  Status check_encoding() const {
    if (is_utf8(text_)) return {};
    const auto lines = split(text_, '\n');
    const std::string_view line = *std::ranges::find_if_not(lines, is_utf8);
    return at_line(invalid("this is not UTF-8 text"), line.data() - text_.data());
  }

  Status add_point(const store::Catalog& catalog) {
    WEIR_TRY(scanner_.read_point(point_));
    if (point_.timestamp != timestamp_) WEIR_TRY(set_instant(point_.timestamp));

    for (const FieldValue& field : point_.fields) {
      const Target target = targets_.find(catalog, point_, field);
      Rows& rows = request_.batch.blocks[target.sink->block];
      rows.add_row();
      rows.columns[0].words.back() = instant_.ticks;
      const Status status = set_value(*target.sink, field, rows);
      if (!status.ok()) {
        Buffer id;
        compose_id(point_, field, id);
        return status.with_context(fmt::format("the field {} does not fit stream {}",
                                               quote(field.name), quote(id.view())));
      }
      if (request_.new_streams.size() > limits::kNewStreamsPerWrite) {
        return error(Code::kTooLarge, "one request creates at most {} streams",
                     limits::kNewStreamsPerWrite);
      }
      request_.batch.add(target.stream, Operation::kUpdate, target.sink->block, 1);
      if (instant_.nanoseconds_past != 0) {
        nanoseconds_past_.resize(request_.batch.changes.size());
        nanoseconds_past_.back() = instant_.nanoseconds_past;
      }
    }
    return {};
  }

  Status set_instant(std::optional<std::int64_t> timestamp) {
    const auto instant = timestamp ? to_instant(*timestamp, precision_) : now_;
    if (!instant) {
      return invalid(
          "the timestamp {} is outside the years 1 to 9999; check the precision parameter",
          *timestamp);
    }
    timestamp_ = timestamp;
    instant_ = *instant;

    return {};
  }

  Status set_value(const Sink& sink, const FieldValue& field, Rows& rows) {
    if (sink.value == nullptr) {
      return invalid("its type {} is not keyed by time with a single Value",
                     quote(sink.type->definition->id));
    }
    if (sink.value->scalar != field.type) {
      WEIR_TRY(convert(field, sink.value->scalar, scratch_));
      sink.value->set_last(rows, scratch_);
    } else if (field.type == TypeCode::kString) {
      scratch_.text.clear();
      append_unescaped(field.text, R"("\)", scratch_.text);
      sink.value->set_last(rows, scratch_);
    } else {
      sink.value->set_last(rows, {.word = field.word});
    }
    return {};
  }

  Status check_collisions() {
    const Batch& batch = request_.batch;
    nanoseconds_past_.resize(batch.changes.size());
    const auto collision = find_tick_collision(nanoseconds_past_, [&](std::size_t index) {
      const Change& change = batch.changes[index];
      return std::pair(change.stream, batch.rows_of(change).columns[0].words[change.first]);
    });
    if (!collision) return {};
    return at_line(invalid("it and line {} {}", line_at(offset_of_field(collision->first)),
                           kTickCollisionMessage),
                   offset_of_field(collision->second));
  }

  // Where the line starts that holds the request's field with this index.
  std::size_t offset_of_field(std::size_t index) const {
    Scanner scanner(text_);
    Point point;
    for (std::size_t fields = 0; fields <= index; fields += point.fields.size()) {
      WEIR_CHECK(scanner.find_point() && scanner.read_point(point).ok());
    }
    return scanner.offset();
  }

  std::size_t line_at(std::size_t offset) const {
    return 1 + static_cast<std::size_t>(std::ranges::count(text_.substr(0, offset), '\n'));
  }

  Status at_line(const Status& problem, std::size_t offset) const {
    const std::string line = std::to_string(line_at(offset));
    return problem.with_context("line " + line).with_parameter("Line", line);
  }

  const std::string_view text_;
  const nanoseconds precision_;
  const Instant now_;
  Scanner scanner_;
  store::WriteRequest request_;
  Targets targets_{request_};

  // By change, of which there is one for every field until they are grouped. It stays empty while
  // every time is on a tick.
  std::vector<std::uint8_t> nanoseconds_past_;

  std::optional<std::int64_t> timestamp_;
  Instant instant_ = now_;  // That of `timestamp_`.
  Point point_;

  Scalar scratch_;
};

}  // namespace

Result<nanoseconds> parse_precision(std::string_view text) {
  const std::pair<std::string_view, nanoseconds> units[] = {{"ns", 1ns}, {"n", 1ns},  {"us", 1us},
                                                            {"u", 1us},  {"µ", 1us},  {"ms", 1ms},
                                                            {"s", 1s},   {"m", 1min}, {"h", 1h}};
  for (const auto& [name, length] : units) {
    if (same_word(name, text)) return length;
  }
  return invalid("precision: {} is not ns, us, ms, s, m or h", quote(text));
}

Result<store::WriteRequest> translate(std::string_view text, nanoseconds precision, Time now,
                                      const store::Namespace& space, const Principal& principal) {
  return Translator(text, precision, now).run(space, principal);
}

}  // namespace weir::api::line_protocol
