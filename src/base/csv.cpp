#include "base/csv.h"

#include <csv.h>
#include <iconv.h>

#include "base/text.h"

namespace weir {
namespace {

constexpr std::size_t kMostTitleRows = 100;
constexpr std::size_t kMostCsvColumns = 20'000;

bool needs_formula_guard(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != text.npos && std::string_view("=+-@\t\r").find(text[first]) != text.npos;
}

bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

// Whether `mark` could be separating thousands, as in 1,234 or -12.345.678.
bool is_grouped(std::string_view number, char mark) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  const auto groups = split(number, mark);
  return groups.size() > 1 && all_digits(groups[0]) && groups[0].size() <= 3 &&
         groups[0][0] != '0' && std::all_of(groups.begin() + 1, groups.end(), [](auto group) {
           return group.size() == 3 && all_digits(group);
         });
}

}  // namespace

class CsvReader::Parser {
 public:
  Parser(std::string_view text, char separator) : text(text), separator(separator) {
    csv_init(&state_, CSV_REPALL_NL);
    csv_set_delim(&state_, separator);
  }
  Parser(const Parser&) = delete;
  ~Parser() { csv_free(&state_); }

  // Empty rows included.
  Result<bool> read_row() {
    if (offset == text.size()) return false;
    ++row;
    filled_ = 0;
    for (is_whole_ = false; !is_whole_;) {
      if (offset == text.size()) return invalid("row {}: a quote is never closed", row);
      const auto end = std::find_if(text.begin() + offset, text.end(),
                                    [](char c) { return c == '\n' || c == '\r'; });
      const std::string_view line(text.begin() + offset, end);
      if (!is_utf8(line) || line.find('\0') != line.npos) {
        return invalid("row {} is not UTF-8 text; save the file as CSV UTF-8, or name its encoding",
                       row);
      }
      offset += line.size();
      const std::string_view ending =
          text.substr(offset, text.substr(offset).starts_with("\r\n") ? 2 : 1);
      offset += ending.size();
      feed(line);
      feed(ending.empty() ? "\n" : ending.substr(0, 1));
      // Inside quotes, all of the ending is part of the cell.
      if (!is_whole_ && ending.size() == 2) feed("\n");
      if (filled_ > kMostCsvColumns)
        return invalid("row {} has more than {} cells", row, kMostCsvColumns);
    }
    cells.resize(filled_);
    return true;
  }

  const std::string_view text;
  const char separator;
  std::size_t offset = 0;
  std::size_t row = 0;
  std::vector<std::string> cells;

 private:
  void feed(std::string_view bytes) {
    const auto on_cell = [](void* data, std::size_t size, void* parser) {
      static_cast<Parser*>(parser)->add({static_cast<const char*>(data), size});
    };
    const auto on_row = [](int /*ending*/, void* parser) {
      static_cast<Parser*>(parser)->is_whole_ = true;
    };
    csv_parse(&state_, bytes.data(), bytes.size(), on_cell, on_row, this);
  }

  void add(std::string_view cell) {
    if (++filled_ > kMostCsvColumns) return;
    if (cell.starts_with('\'') && needs_formula_guard(cell)) cell.remove_prefix(1);
    if (cells.size() < filled_) cells.emplace_back();
    cells[filled_ - 1] = cell;
  }

  csv_parser state_{};
  std::size_t filled_ = 0;
  bool is_whole_ = false;
};

CsvReader::CsvReader(std::unique_ptr<Parser> parser)
    : parser_(std::move(parser)), header_(parser_->cells) {
  for (std::string& name : header_) name = std::string(trim(name));
  while (header_.back().empty()) header_.pop_back();
}
CsvReader::CsvReader(CsvReader&&) noexcept = default;
CsvReader::~CsvReader() = default;

Result<CsvReader> CsvReader::open(std::string_view text,
                                  std::span<const std::string_view> known_columns) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const auto is_known = [&](const std::string& cell) {
    return std::ranges::any_of(known_columns,
                               [&](auto name) { return same_name(name, trim(cell)); });
  };
  // A title may happen to be a column's name, so the row that names the most wins.
  std::ptrdiff_t most_known = 0;
  std::size_t header_row = 0;
  char header_separator = ',';
  Status failure;
  for (const char separator : {',', ';', '\t', '|'}) {
    Parser parser(text, separator);
    while (parser.row < kMostTitleRows) {
      const Result<bool> found = parser.read_row();
      if (!found.ok() && failure.ok()) failure = found.status();
      if (!found.ok() || !*found) break;
      const std::ptrdiff_t known = std::ranges::count_if(parser.cells, is_known);
      if (known <= most_known) continue;
      most_known = known;
      header_row = parser.row;
      header_separator = separator;
    }
  }
  if (most_known == 0) {
    WEIR_TRY(failure);
    return invalid("no row names the columns; the header needs some of: {}",
                   join(known_columns, ", "));
  }
  auto parser = std::make_unique<Parser>(text, header_separator);
  while (parser->row < header_row) WEIR_TRY(parser->read_row());
  CsvReader reader(std::move(parser));
  for (std::size_t index = 0; index < reader.header_.size(); ++index) {
    const std::string& name = reader.header_[index];
    if (!name.empty() && reader.column(name) != index) {
      return invalid("row {}: two columns are called {}", header_row, quote(name));
    }
  }
  return reader;
}

const std::vector<std::string>& CsvReader::header() const { return header_; }
const std::vector<std::string>& CsvReader::cells() const { return parser_->cells; }
std::size_t CsvReader::row() const { return parser_->row; }
std::size_t CsvReader::bytes_read() const { return parser_->offset; }

std::optional<std::size_t> CsvReader::column(std::string_view name) const {
  const auto found =
      std::ranges::find_if(header_, [&](auto& each) { return same_name(each, name); });
  return found == header_.end() ? std::nullopt : std::optional(found - header_.begin());
}

Result<bool> CsvReader::next() {
  std::vector<std::string>& cells = parser_->cells;
  while (WEIR_TRY(parser_->read_row())) {
    const auto last =
        std::find_if(cells.rbegin(), cells.rend(), [](auto& cell) { return !trim(cell).empty(); });
    const auto filled = static_cast<std::size_t>(cells.rend() - last);
    if (filled == 0) continue;
    if (filled > header_.size()) {
      return invalid("row {} has {} cells, and the header {}; a cell that holds {} needs quotes",
                     row(), filled, header_.size(), quote(std::string(1, parser_->separator)));
    }
    cells.resize(header_.size());
    return true;
  }
  return false;
}

Result<std::string> CsvReader::plain_number(std::string_view cell) const {
  std::string number(trim(cell));
  const std::size_t mark = number.find_last_of(".,");
  if (mark == number.npos) return number;
  const char other = number[mark] == '.' ? ',' : '.';
  if (is_grouped(std::string_view(number).substr(0, mark), other)) {
    std::erase(number, other);
  } else if (is_grouped(number, number[mark])) {
    if (const char thousands = number[mark]; number.find(thousands) != mark) {
      std::erase(number, thousands);
      return number;
    }
    // Spreadsheets save with semicolons where the comma is the decimal mark.
    const char separator = parser_->separator;
    if (number[mark] == ',' ? separator != ';' : separator == ';') {
      return invalid(
          "{} may or may not hold a thousands separator; write it without one, or with a "
          "fourth decimal",
          quote(cell));
    }
  }
  std::ranges::replace(number, ',', '.');
  return number;
}

void write_csv_text(Buffer& out, std::string_view text) {
  const std::string cell = (needs_formula_guard(text) ? "'" : "") + std::string(text);
  if (cell.find_first_of(",;\t|\"\r\n") == cell.npos && trim(cell) == cell) return out.append(cell);
  const std::size_t most = 2 * cell.size() + 2;
  char* room = out.room(most);
  out.extend_to(room + csv_write(room, most, cell.data(), cell.size()));
}

Result<std::string> to_utf8(std::string_view bytes, const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    return invalid("{} is not a known encoding", quote(encoding));
  std::string text(4 * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return invalid("byte {} is not {}", bytes.size() - in_left + 1, encoding);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace weir
