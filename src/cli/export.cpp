#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "base/csv.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/stream_choice.h"
#include "client/layouts.h"
#include "model/event_reader.h"
#include "model/event_writer.h"

namespace weir::cli {
namespace {

struct ExportOptions {
  std::string start;
  std::string end;
  std::string output;
};

// Turns the lines of /weir/v1/history into rows of the stream's id and its properties.
class CsvExport {
 public:
  Status add_stream(const std::string& id, const Layout& layout) {
    streams_.emplace(id, &layout);
    if (!fields_.try_emplace(&layout).second) return {};
    for (const Field& field : layout.fields()) {
      if (same_name(field.id, kStreamColumn))
        return invalid("stream {} has a property called Stream, which is the first column's name",
                       quote(id));
      if (std::ranges::none_of(columns_, [&](auto& name) { return same_name(name, field.id); }))
        columns_.push_back(field.id);
    }
    return {};
  }

  void write_header(Buffer& out) {
    out.append(kStreamColumn);
    for (const std::string& name : columns_) {
      out.append(',');
      write_csv_text(out, name);
      for (auto& [layout, fields] : fields_) fields.push_back(layout->find(name));
    }
    out.append('\n');
  }

  Status write_line(Buffer& out, std::string_view line) {
    // Quotes inside the id are escaped, so this cannot be part of it.
    constexpr std::string_view kEvents = R"(","events":)";
    const std::size_t split_at = line.find(kEvents);
    const auto stream =
        streams_.find(Json::parse(std::string(line.substr(0, split_at)) + "\"}")["id"].text());
    if (split_at == line.npos || stream == streams_.end())
      return invalid("the hub sent a line that is not history");
    const Layout& layout = *stream->second;
    rows_.reset(layout.shape());
    WEIR_TRY(read_events(
        line.substr(split_at + kEvents.size(), line.size() - split_at - kEvents.size() - 1), layout,
        rows_));
    if (std::exchange(last_stream_, &stream->first) != &stream->first) ++streams_done;
    events += rows_.size();

    Buffer id;
    write_csv_text(id, stream->first);
    const std::vector<const Field*>& fields = fields_[&layout];
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      out.append(id.view());
      for (const Field* field : fields) {
        out.append(',');
        if (field != nullptr && !field->is_null(rows_, row)) write_cell(out, layout, *field, row);
      }
      out.append('\n');
    }
    return {};
  }

  std::size_t streams_done = 0;
  std::size_t events = 0;

 private:
  static constexpr std::string_view kStreamColumn = "Stream";

  void write_cell(Buffer& out, const Layout& layout, const Field& field, std::size_t row) {
    cell_.clear();
    if (field.form != Field::Form::kScalar) {
      writer_.write_value(cell_, field, rows_, row);
      return write_csv_text(out, cell_.view());
    }
    const Scalar key =
        field.is_key() ? layout.key().decode(rows_.key(row), field.key_part) : Scalar();
    ScalarView value = field.is_key() ? ScalarView(key) : field.get(rows_, row);
    if (field.offset_column != Field::kNone)
      value.offset_minutes = rows_.columns[field.offset_column].words[row];
    if (field.scalar == TypeCode::kString) return write_csv_text(out, value.text);
    if (field.scalar == TypeCode::kChar)
      return write_csv_text(out, encode_character(static_cast<char32_t>(value.word)));
    write_scalar_json(cell_, field.scalar, value);
    const std::string_view text = cell_.view();
    if (!is_enum(field.type->code))
      return out.append(text.starts_with('"') ? text.substr(1, text.size() - 2) : text);
    const auto& members = field.type->properties;
    const auto member = std::ranges::find(members, text, &Property::enum_value);
    // A name that looks like a number would be read back as that number.
    Scalar unused;
    member == members.end() || parse_scalar(field.scalar, member->id, unused).ok()
        ? out.append(text)
        : write_csv_text(out, member->id);
  }

  std::map<std::string, const Layout*> streams_;
  std::vector<std::string> columns_;
  std::map<const Layout*, std::vector<const Field*>>
      fields_;  // By column; null where there is none.
  const std::string* last_stream_ = nullptr;
  Rows rows_;
  EventWriter writer_;
  Buffer cell_;
};

Status copy_history(client::Client& hub, const std::vector<Json>& streams,
                    const ExportOptions& options, CsvExport& csv, std::ostream& file) {
  constexpr std::size_t kIdsPerRequest = 20'000;
  // Rows on the same terminal would tear the bar.
  std::optional<Progress> progress;
  if (!options.output.empty() || ::isatty(STDOUT_FILENO) == 0)
    progress.emplace("Exporting", streams.size());
  Buffer out;
  std::string pending;
  const auto take = [&](std::string_view bytes) -> Status {
    const std::size_t searched = pending.size();
    pending += bytes;
    std::size_t start = 0;
    for (std::size_t end = 0; (end = pending.find('\n', std::max(start, searched))) != pending.npos;
         start = end + 1) {
      WEIR_TRY(csv.write_line(out, std::string_view(pending).substr(start, end - start)));
    }
    pending.erase(0, start);
    if (progress) progress->show(csv.streams_done, csv.events);
    file << out.view() << std::flush;
    out.clear();
    return file.good() ? Status()
                       : invalid("cannot write {}: {}",
                                 options.output.empty() ? "the output" : options.output,
                                 std::generic_category().message(errno));
  };

  csv.write_header(out);
  for (std::size_t first = 0; first < streams.size(); first += kIdsPerRequest) {
    const std::string body = json_object([&](JsonWriter& json) {
      json.member_or_null("start", options.start)
          .member_or_null("end", options.end)
          .key("ids")
          .begin_array();
      for (std::size_t i = first; i < std::min(streams.size(), first + kIdsPerRequest); ++i)
        json.value(streams[i]["Id"].text());
      json.end_array();
    });
    WEIR_TRY(hub.call({"POST", "/weir/v1/history", {}, body, take}));
  }
  return take("");
}

Status export_history(client::Client& hub, bool as_json, const StreamChoice& choice,
                      const ExportOptions& options) {
  if (as_json && options.output.empty())
    return invalid("--json prints a summary, so the rows need --output FILE");
  const std::vector<Json> streams = WEIR_TRY(choice.fetch(hub));
  if (streams.empty())
    return error(Code::kNotFound, "no stream matches {}", quote(*choice.query()));
  client::Layouts layouts(hub);
  CsvExport csv;
  for (const Json& stream : streams)
    WEIR_TRY(csv.add_stream(stream["Id"].text(), *WEIR_TRY(layouts.of(stream))));
  if (options.output.empty()) return copy_history(hub, streams, options, csv, std::cout);

  // Under another name until it is whole, so that a failure leaves no short file that looks good.
  const bool is_special = exists(std::filesystem::path(options.output)) &&
                          !std::filesystem::is_regular_file(options.output);
  const std::string draft = is_special ? options.output : options.output + ".part";
  std::ofstream file(draft);
  const Status copied = copy_history(hub, streams, options, csv, file);
  if (!is_special)
    copied.ok() ? std::filesystem::rename(draft, options.output) : void(std::remove(draft.c_str()));
  WEIR_TRY(copied);
  const std::string counts = json_object([&](JsonWriter& json) {
    json.member("streams", csv.streams_done).member("events", csv.events);
  });
  return print_outcome(
      Json::parse(counts), as_json,
      fmt::format("Exported {} event(s) of {} stream(s)", csv.events, csv.streams_done));
}

}  // namespace

void add_export_command(const Command& weir) {
  const HubCommand command(weir, "export", "Write history as CSV",
                           "weir export 'pump*' --start 2026-03-01 --output pumps.csv");
  const StreamChoice& choice = StreamChoice::declare(command);
  auto& options = command->keep<ExportOptions>();
  command
      ->option("--start TIME", options.start,
               "The first time or key, in ISO 8601; UTC unless it has an offset")
      .option("--end TIME", options.end, "The last, included")
      .option("-o,--output FILE", options.output, "Default: standard output");
  command.run([&](client::Client& hub, bool as_json) {
    return export_history(hub, as_json, choice, options);
  });
}

}  // namespace weir::cli
