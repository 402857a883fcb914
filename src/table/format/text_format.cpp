#include <csv.h>

#include <functional>

#include "base/numbers.h"
#include "base/text.h"
#include "table/format/format.h"

namespace weir::table {
namespace {

constexpr std::size_t kMostTextCells = 20'000;

using TextRow = std::span<const std::string>;

// Gives the rows of a text that are not empty, one by one.
class RowSplitter {
 public:
  using Visit = std::function<Status(TextRow)>;

  RowSplitter(char delimiter, char qualifier) {
    csv_init(&state_, CSV_REPALL_NL);
    csv_set_delim(&state_, delimiter);
    csv_set_quote(&state_, qualifier);
  }
  RowSplitter(const RowSplitter&) = delete;
  ~RowSplitter() { csv_free(&state_); }

  // The error names the row.
  Status split(std::string_view text, const Visit& visit) {
    visit_ = &visit;
    status_ = {};
    row_ = filled_ = 0;
    csv_parse(&state_, text.data(), text.size(), end_cell, end_row, this);
    is_open_ = true;
    csv_parse(&state_, "\r", 1, end_cell, end_row, this);
    csv_fini(&state_, nullptr, nullptr, nullptr);
    if (!status_.ok() || !is_open_) return status_;
    return invalid("row {}: a quote is never closed", row_ + 1);
  }

 private:
  static void end_cell(void* bytes, std::size_t size, void* splitter) {
    RowSplitter& self = *static_cast<RowSplitter*>(splitter);
    if (self.filled_ == kMostTextCells) return;
    if (self.filled_ == self.cells_.size()) self.cells_.emplace_back();
    self.cells_[self.filled_++].assign(static_cast<const char*>(bytes), size);
  }

  static void end_row(int ending, void* splitter) {
    RowSplitter& self = *static_cast<RowSplitter*>(splitter);
    const TextRow row(self.cells_.data(), std::exchange(self.filled_, 0));
    self.is_open_ = false;
    const bool follows_return = std::exchange(self.last_ending_, ending) == '\r';
    if (!(row.empty() && ending == '\n' && follows_return && self.row_ > 0)) ++self.row_;
    if (!self.status_.ok() || std::ranges::all_of(row, &std::string::empty)) return;
    if (const Status status = (*self.visit_)(row); !status.ok())
      self.status_ = status.with_context(fmt::format("row {}", self.row_));
  }

  csv_parser state_{};
  const Visit* visit_ = nullptr;
  Status status_;
  std::vector<std::string> cells_;
  std::size_t filled_ = 0;
  std::size_t row_ = 0;
  int last_ending_ = 0;
  bool is_open_ = false;
};

// Up to the last cell that is not empty.
std::size_t filled_width(TextRow row) {
  return row.rend() - std::find_if_not(row.rbegin(), row.rend(), std::mem_fn(&std::string::empty));
}

bool is_figure(const std::string& cell) {
  return !cell.empty() && (is_digit(cell[0]) || cell[0] == '-');
}

class TextParser final : public Parser {
 public:
  TextParser(char delimiter, char qualifier, bool has_header)
      : splitter_(delimiter, qualifier), delimiter_(delimiter), has_header_(has_header) {}

  Status add_column(std::size_t column, const std::string& path) override {
    const auto index = parse_integer<std::uint16_t>(path);
    if (!index && !has_header_)
      return invalid("{} is not an index from 0; a heading needs header_row", quote(path));
    columns_.push_back({column, index ? "" : path, index.value_or(0)});
    return {};
  }

  Status parse(std::string_view body, Records& out) override {
    bool is_past_header = !has_header_;
    std::size_t most_cells = kMostTextCells;
    Status no_header;
    const std::size_t records = out.size();
    bool header_has_figures = false;
    WEIR_TRY(splitter_.split(body, [&](TextRow row) -> Status {
      if (is_past_header) return add_record(row, most_cells, out);
      // Rows that do not fit are titles. The fullest one is most likely the header, if none does.
      const Status fits = take_header(row);
      if (no_header.ok() || filled_width(row) > most_cells || fits.ok()) {
        no_header = fits;
        most_cells = fits.ok() ? row.size() : filled_width(row);
      }
      is_past_header = fits.ok();
      header_has_figures = is_past_header && std::ranges::any_of(columns_, [&](const Place& place) {
                             return place.heading.empty() && is_figure(row[place.index]);
                           });
      return {};
    }));
    if (header_has_figures && out.size() == records)
      return invalid("its one row looks like data, but header_row says that it is headings");
    return no_header;
  }

 private:
  struct Place {
    std::size_t column;
    std::string heading;
    std::size_t index;
  };

  Status too_few(std::size_t cells, std::size_t index) const {
    return invalid("there is no column {} among {} cell(s); is the delimiter {}?", index, cells,
                   quote({&delimiter_, 1}));
  }

  Status take_header(TextRow row) {
    for (auto& [column, heading, index] : columns_) {
      if (heading.empty()) {
        if (index >= filled_width(row)) return too_few(filled_width(row), index);
        continue;
      }
      const std::string_view name = heading;
      auto found = std::ranges::find_if(row, [&](const auto& cell) { return trim(cell) == name; });
      if (found == row.end())
        found = std::ranges::find_if(row,
                                     [&](const auto& cell) { return same_name(trim(cell), name); });
      index = found - row.begin();
      if (index < row.size()) continue;
      return invalid("no row has the heading {}; is the delimiter {}?", quote(heading),
                     quote({&delimiter_, 1}));
    }
    return {};
  }

  Status add_record(TextRow row, std::size_t most_cells, Records& out) const {
    if (filled_width(row) > most_cells) {
      return invalid("it has {} cells, and the header {}; a cell that holds {} needs quotes",
                     filled_width(row), most_cells, quote({&delimiter_, 1}));
    }
    WEIR_TRY(out.add_record());
    for (const auto& [column, heading, index] : columns_) {
      if (index >= row.size()) return too_few(row.size(), index);
      if (row[index].empty()) {
        out.put_null(column);
      } else {
        WEIR_TRY(out.put_text(column, row[index]));
      }
    }
    return {};
  }

  RowSplitter splitter_;
  const char delimiter_;
  const bool has_header_;
  std::vector<Place> columns_;
};

char text_qualifier(const Settings& table) {
  const std::string& name = table.text("text_qualifier");
  // No UTF-8 text holds the last.
  return name == "double" ? '"' : name == "single" ? '\'' : '\xFF';
}

Result<char> text_delimiter(const Settings& table) {
  const std::string& text = table.text("delimiter");
  if (same_word(text, "tab") || text == "\\t") return '\t';
  if (text.size() == 1 && text != "\n" && text != "\r" && text[0] != text_qualifier(table))
    return text[0];
  return table.blame("delimiter", "expected one ASCII character, or tab");
}

Result<std::unique_ptr<Parser>> make_text_parser(const Settings& table) {
  return std::make_unique<TextParser>(WEIR_TRY(text_delimiter(table)), text_qualifier(table),
                                      table.get<bool>("header_row"));
}

using TextSheet = std::vector<std::vector<std::string>>;

Result<TextSheet> split_sheet(std::string_view body, char delimiter, char qualifier) {
  constexpr std::size_t kMostRows = 10'000;
  TextSheet rows;
  WEIR_TRY(RowSplitter(delimiter, qualifier).split(body, [&](TextRow row) {
    if (rows.size() < kMostRows) rows.emplace_back(row.begin(), row.end());
    return Status();
  }));
  // Titles have one cell, or fewer than the last row.
  const auto first = std::ranges::find_if(rows, [&](auto& row) {
    return filled_width(row) > 1 && row.size() >= filled_width(rows.back());
  });
  if (first != rows.end()) rows.erase(rows.begin(), first);
  return rows;
}

// The one that gives the most rows of equal width. A comma may also be a decimal mark, so it
// comes last.
char guess_delimiter(std::string_view body, char qualifier) {
  char best = ',';
  std::ptrdiff_t most_rows = 0;
  for (const char delimiter : {'\t', ';', '|', ','}) {
    const Result<TextSheet> rows = split_sheet(body, delimiter, qualifier);
    if (!rows.ok() || rows->empty() || rows->back().size() < 2) continue;
    const auto equal = std::ranges::count(*rows, rows->back().size(), &TextSheet::value_type::size);
    if (equal > most_rows) std::tie(best, most_rows) = std::pair(delimiter, equal);
  }
  return best;
}

// A header holds no number or time where the row after it does.
bool starts_with_header(const TextSheet& rows) {
  return rows.size() > 1 && std::ranges::none_of(rows[0], is_figure) &&
         std::ranges::any_of(rows[1], is_figure);
}

Status survey_text(const Settings& table, std::span<const std::string> bodies, Survey& survey) {
  const Cells given = table.cells();
  const char qualifier = text_qualifier(table);
  const char delimiter = given.contains("delimiter") ? WEIR_TRY(text_delimiter(table))
                                                     : guess_delimiter(bodies[0], qualifier);
  const bool has_header =
      given.contains("header_row")
          ? table.get<bool>("header_row")
          : starts_with_header(WEIR_TRY(split_sheet(bodies[0], delimiter, qualifier)));
  survey.settings["delimiter"] = std::string(1, delimiter);
  survey.settings["header_row"] = has_header ? "true" : "false";
  if (delimiter == ',') survey.decimal_mark = '.';

  for (const std::string& body : bodies) {
    const TextSheet rows = WEIR_TRY(split_sheet(body, delimiter, qualifier));
    for (std::size_t row = has_header ? 1 : 0; row < rows.size(); ++row) {
      for (std::size_t i = 0; i < rows[row].size(); ++i) {
        const std::string heading(has_header && i < rows[0].size() ? trim(rows[0][i]) : "");
        if (heading.empty() && has_header && rows[row][i].empty()) continue;
        const bool is_path = !heading.empty() && !is_digit(heading[0]) && heading[0] != '$' &&
                             std::ranges::count(rows[0], heading, [](const std::string& cell) {
                               return trim(cell);
                             }) == 1;
        survey.add(heading.empty() ? fmt::format("column{}", i) : heading,
                   is_path ? heading : std::to_string(i), rows[row][i]);
      }
    }
  }
  return {};
}

}  // namespace

Format text_format() {
  return {
      .name = "text",
      .help =
          "Delimited text, with a record on each line. A path is an index from 0, or a heading.",
      .settings = {{.name = "delimiter", .preset = ",", .help = "One character, or `tab`."},
                   {.name = "text_qualifier",
                    .preset = "double",
                    .help = "The quotes inside which a delimiter is text. Two stand for one.",
                    .choices = {"double", "single", "none"}},
                   {"header_row", Setting::Kind::kBoolean, "false",
                    "Each message starts with headings. Titles above them are passed over."}},
      .make_parser = make_text_parser,
      .survey = survey_text};
}

}  // namespace weir::table
