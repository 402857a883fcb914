#include "store/log/log_file.h"

#include "base/numbers.h"
#include "base/text.h"
#include "store/frame.h"

namespace weir::store {
namespace {

constexpr std::size_t kHexDigits = 16;
constexpr std::string_view kSuffix = ".log";
// Both copies of the header lie well within this.
constexpr std::uint64_t kHeaderSpace = 256;

// Names sort in log order, and hold what is needed to read a file whose header is damaged.
std::string name_of(const LogFile& file) {
  return fmt::format("{:016x}-{:016x}{}", file.first, file.epoch, kSuffix);
}

std::string describe_loss(std::uint64_t first, std::uint64_t last, Time after,
                          std::optional<Time> before) {
  const std::string records = first == last ? fmt::format("record {}", first)
                                            : fmt::format("records {} to {}", first, last);
  return fmt::format("log {}, written after {}{}, cannot be read", records, format_time(after),
                     before ? " and before " + format_time(*before) : "");
}

}  // namespace

std::optional<LogFile> parse_log_name(std::string_view name) {
  if (name.size() != 2 * kHexDigits + 1 + kSuffix.size() || !name.ends_with(kSuffix)) return {};
  const auto first = parse_integer<std::uint64_t>(name.substr(0, kHexDigits), 16);
  const auto epoch = parse_integer<std::uint64_t>(name.substr(kHexDigits + 1, kHexDigits), 16);
  if (!first || !epoch || *first == 0) return {};
  return LogFile{.first = *first, .last = UINT64_MAX, .epoch = *epoch};
}

Status read_log_header(const File& handle, LogFile& file) {
  FrameScanner scanner(handle, file.epoch, 0, std::min(file.bytes, kHeaderSpace));
  const auto frame = WEIR_TRY(scanner.next());
  if (!frame || frame->tag != kHeaderTag) return {};
  ByteReader reader(WEIR_TRY(read_header(frame->payload, file.path)));
  file.log_id = reader.fixed<std::uint64_t>();
  file.previous_epoch = reader.varint();
  file.previous_time = time_at(reader.signed_varint());
  return {};
}

Result<std::shared_ptr<File>> create_log_file(FileSystem& files, const std::string& folder,
                                              LogFile& file) {
  Buffer contents;
  put_fixed(contents, file.log_id);
  put_varint(contents, file.previous_epoch);
  put_signed(contents, ticks_of(file.previous_time));
  // Twice, since every bookmark depends on the log's id.
  Buffer header;
  append_header_frame(header, file.epoch, contents.view());
  append_header_frame(header, file.epoch, contents.view());

  file.path = folder + "/" + name_of(file);
  file.bytes = header.size();
  WEIR_TRY(replace_file(files, folder, name_of(file), header.view()));
  return files.open(file.path);
}

Result<std::vector<LogFile>> list_log_files(FileSystem& files, const std::string& folder) {
  std::vector<LogFile> found;
  for (const std::string& name : WEIR_TRY(files.list(folder))) {
    const std::string path = fmt::format("{}/{}", folder, name);
    if (name.ends_with(".log.new")) WEIR_TRY(files.remove(path));
    auto file = parse_log_name(name);
    if (!file) continue;
    file->path = path;
    const auto handle = WEIR_TRY(files.open(path));
    file->bytes = WEIR_TRY(handle->size());
    WEIR_TRY(read_log_header(*handle, *file));
    if (!found.empty()) found.back().last = file->first - 1;
    found.push_back(std::move(*file));
  }
  return found;
}

void append_record_frame(Buffer& out, const LogFile& file, std::uint64_t sequence, Time time,
                         std::string_view payload) {
  const std::int64_t ticks = ticks_of(time);
  append_frame(out, file.epoch, sequence,
               {{reinterpret_cast<const char*>(&ticks), sizeof ticks}, payload});
}

Status scan_log_file(const DamagedRange& report, const File& handle, const LogFile& file,
                     LogMark from, const LogVisitor& visit) {
  FrameScanner scanner(handle, file.epoch, from.offset, file.bytes);
  LogMark expected = from;
  Time latest = file.previous_time;
  while (expected.sequence <= file.last) {
    const auto frame = WEIR_TRY(scanner.next());
    if (!frame || frame->tag > file.last) break;
    ByteReader reader(frame->payload);
    const Time time = time_at(reader.fixed<std::int64_t>());

    if (frame->tag > expected.sequence) {
      report(expected.offset, frame->offset,
             describe_loss(expected.sequence, frame->tag - 1, latest, time));
    } else if (frame->offset > expected.offset) {
      report(expected.offset, frame->offset, "no record was lost");
    }
    expected.offset = frame->end;
    if (frame->tag < expected.sequence) continue;
    expected.sequence = frame->tag + 1;
    latest = time;
    if (!visit({frame->tag, frame->offset}, time, reader.rest())) return {};
  }

  if (file.last == UINT64_MAX) {
    if (expected.offset < file.bytes) {
      report(expected.offset, file.bytes,
             fmt::format("the log ends in an incomplete record. After a power cut that is a "
                         "write that was never acknowledged; otherwise changes from record "
                         "{} on, written after {}, are lost",
                         expected.sequence, format_time(latest)));
    }
  } else if (expected.sequence <= file.last) {
    report(expected.offset, file.bytes,
           describe_loss(expected.sequence, file.last, latest, std::nullopt));
  }
  return {};
}

}  // namespace weir::store
