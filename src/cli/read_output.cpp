#include "cli/read_output.h"

#include <cstring>

#include "base/csv.h"
#include "base/limits.h"
#include "base/text.h"
#include "model/json_writer.h"

namespace weir::cli {
namespace {

using client::RemoteChange;

constexpr std::size_t kOutputPieceBytes = 256 * limits::kKiB;

}  // namespace

ReadOutput::ReadOutput(Format format, std::string target, bool names_places)
    : format_(format), target_(std::move(target)), names_places_(names_places) {
  if (format_ != Format::kCsv) return;
  out_.append(names_places_ ? "Tenant,Namespace," : "");
  out_.append("Id,Timestamp,Value,Quality,Operation,End\n");
}

const ReadOutput::Template& ReadOutput::template_of(const client::RemoteStream& stream) {
  if (const auto known = templates_.find(&stream); known != templates_.end()) return known->second;
  Template parts{client::EntryForm(*stream.type)};
  const auto identify = [&](std::string_view name, std::string_view text) {
    cell_.clear();
    if (format_ == Format::kCsv) {
      write_csv_text(cell_, text);
    } else {
      JsonWriter(cell_).member(name, text);
    }
    parts.identity.append(parts.identity.empty() ? "" : ",").append(cell_.view());
  };
  if (names_places_) identify("Tenant", stream.tenant);
  if (names_places_) identify("Namespace", stream.space);
  identify("Id", stream.id());

  const Stream& definition = stream.definition;
  cell_.clear();
  JsonWriter json(cell_);
  json.begin_object().member_or_null("Description", definition.description);
  json.raw_value().append(parts.identity);
  json.key("Metadata").begin_object();
  for (const auto& [key, value] : definition.metadata) json.member(key, value);
  json.end_object().member_or_null("Name", definition.name).key("Properties").begin_array();
  for (const Field& field : stream.layout().fields()) json.value(field.id);
  json.end_array().key("Timestamp").raw_value();
  parts.head = cell_.view();
  cell_.clear();
  json.member("TypeId", definition.type_id).key("Value");
  parts.middle = cell_.view();
  return templates_.emplace(&stream, std::move(parts)).first->second;
}

void ReadOutput::write_entry(const RemoteChange& change, const Template& parts, std::size_t row) {
  out_.append(parts.head);
  parts.form.write_timestamp(out_, events_, *change.rows, row);
  out_.append(parts.middle);
  parts.form.write_value(out_, events_, *change.rows, row);
  if (const std::string quality = parts.form.quality(*change.rows, row); !quality.empty()) {
    out_.append(R"(,"Quality":)");
    write_json_string(out_, quality);
  }
  out_.append('}');
}

// Leaves the object open.
void ReadOutput::write_removal(Buffer& out, const RemoteChange& change, std::size_t row) {
  const Template& parts = template_of(*change.stream);
  JsonWriter json(out);
  json.begin_object().raw_value().append(parts.identity);
  json.member("Operation", operation_name(change.operation));
  parts.form.write_timestamp(json.key("Start").raw_value(), events_, *change.rows, row);
  parts.form.write_timestamp(json.key("End").raw_value(), events_, *change.rows,
                             row + change.rows_per_item() - 1);
}

void ReadOutput::write_csv_row(const RemoteChange& change, const Template& parts, std::size_t row) {
  const auto write_cell = [&](auto write, std::size_t of_row) {
    cell_.clear();
    (parts.form.*write)(cell_, events_, *change.rows, of_row);
    const std::string_view json = cell_.view();
    const bool is_number = json.front() == '-' || is_digit(json.front());
    is_number ? out_.append(json) : write_csv_text(out_, client::plain_text(json));
  };
  out_.append(parts.identity);
  out_.append(',');
  write_cell(&client::EntryForm::write_timestamp, row);
  out_.append(',');
  if (is_removal(change.operation)) {
    out_.append(fmt::format(",,{},", operation_name(change.operation)));
    write_cell(&client::EntryForm::write_timestamp, row + change.rows_per_item() - 1);
  } else {
    write_cell(&client::EntryForm::write_value, row);
    out_.append(',');
    write_csv_text(out_, parts.form.quality(*change.rows, row));
    out_.append(",,");
  }
}

void ReadOutput::begin_message(std::span<const client::RawMember> message) {
  out_.append('{');
  for (const auto& [name, value] : message) {
    if (name == "crosser" || name == target_ || name == target_ + "Removed") continue;
    JsonWriter(out_).key(name).raw_value().append(value);
    out_.append(',');
  }
}

Status ReadOutput::print_message(const client::Changes& changes,
                                 std::span<const client::RawMember> message) {
  begin_message(message);
  JsonWriter json(out_);
  json.key("crosser").begin_object().member("success", true);
  if (changes.has_more) json.member("more", true);
  if (!changes.warnings.empty()) {
    json.key("warnings").begin_array();
    for (const std::string& warning : changes.warnings) json.value(warning);
    json.end_array();
  }
  json.end_object().key(target_).begin_array();

  Buffer removals;
  std::size_t entries = 0;
  for (const RemoteChange& change : changes.list) {
    const Template& parts = template_of(*change.stream);
    for (std::size_t row = change.begin; row < change.end; row += change.rows_per_item()) {
      if (is_removal(change.operation)) {
        removals.append(removals.empty() ? '[' : ',');
        write_removal(removals, change, row);
        removals.append(fmt::format(R"(,"Before":{}}})", entries));
      } else {
        if (entries++ > 0) out_.append(',');
        write_entry(change, parts, row);
        WEIR_TRY(flush(kOutputPieceBytes));
      }
    }
  }
  json.end_array();
  if (!removals.empty()) {
    json.key(target_ + "Removed").raw_value().append(removals.view());
    json.end_array();
  }
  out_.append("}\n");
  return {};
}

Status ReadOutput::print_lines(const client::Changes& changes) {
  for (const RemoteChange& change : changes.list) {
    const Template& parts = template_of(*change.stream);
    for (std::size_t row = change.begin; row < change.end; row += change.rows_per_item()) {
      if (format_ == Format::kCsv) {
        write_csv_row(change, parts, row);
      } else if (is_removal(change.operation)) {
        write_removal(out_, change, row);
        out_.append('}');
      } else {
        write_entry(change, parts, row);
      }
      out_.append('\n');
      WEIR_TRY(flush(kOutputPieceBytes));
    }
  }
  return {};
}

Status ReadOutput::print(const client::Changes& changes,
                         std::span<const client::RawMember> message) {
  for (const std::string& warning : changes.warnings) {
    fmt::print(stderr, "weir: warning: {}\n", warning);
  }
  WEIR_TRY(format_ == Format::kJson ? print_message(changes, message) : print_lines(changes));
  return flush();
}

Status ReadOutput::print_failure(const Status& failure,
                                 std::span<const client::RawMember> message) {
  if (format_ != Format::kJson) return {};
  begin_message(message);
  JsonWriter json(out_);
  json.key("crosser").begin_object().member("success", false);
  json.member("message", as_utf8(failure.message())).end_object();
  out_.append("}\n");
  return flush();
}

Status ReadOutput::print_streams(std::span<const client::RemoteStream* const> streams) {
  out_.clear();
  JsonWriter json(out_);
  json.begin_array();
  for (const client::RemoteStream* stream : streams) {
    json.begin_object().member("id", stream->id()).member_or_null("name", stream->definition.name);
    json.member_or_null("description", stream->definition.description);
    if (names_places_) json.member("tenant", stream->tenant).member("namespace", stream->space);
    json.end_object();
  }
  json.end_array();
  out_.append('\n');
  return flush();
}

Status ReadOutput::flush(std::size_t least) {
  if (out_.empty() || out_.size() < least) return {};
  if (std::fwrite(out_.data(), 1, out_.size(), stdout) < out_.size() || std::fflush(stdout) != 0) {
    return error(Code::kUnavailable, "the output cannot be written: {}", std::strerror(errno));
  }
  out_.clear();
  return {};
}

}  // namespace weir::cli
