#include "hub/tag_sheet.h"

#include <array>

#include "base/text.h"

namespace weir::hub {
namespace {

using Kind = Setting::Kind;

// A spreadsheet rewrites true and false in its own language.
constexpr std::array kTrueWords{"1",      "yes",    "wahr", "vrai",  "verdadero", "vero",
                                "waar",   "sant",   "sand", "sann",  "tosi",      "verdadeiro",
                                "prawda", "pravda", "igaz", "doğru", "истина"};
constexpr std::array kFalseWords{"0",      "no",     "falsch", "faux",    "falso",    "onwaar",
                                 "falskt", "falsk",  "usann",  "epätosi", "nepravda", "fałsz",
                                 "hamis",  "yanlış", "yanliş", "ложь"};

// Of every type of source, in the order of an export.
const SettingList& sheet_columns() {
  static const SettingList columns = [] {
    SettingList all{{.name = kSourceColumn}, {.name = "name"}};
    const auto add = [&](const SettingList& settings) {
      for (const Setting& setting : settings) {
        if (find_setting(all, setting.name) == nullptr) all.push_back(setting);
      }
    };
    for (const collect::SourceKind& kind : collect::source_kinds()) add(kind.tag_settings);
    add(collect::common_tag_settings());
    return all;
  }();
  return columns;
}

// "Raw Min" is raw_min. The name of a user's field keeps its spelling.
std::string key_of_heading(std::string_view heading) {
  const std::size_t dot = std::min(heading.find('.'), heading.size());
  std::string key = fold_case(heading.substr(0, dot));
  std::ranges::replace_if(key, [](char c) { return c == ' ' || c == '-'; }, '_');
  return key.append(heading.substr(dot));
}

void write_cell(Buffer& out, const Setting& setting, std::string cell, char separator) {
  const bool has_numbers = setting.kind == Kind::kNumber || setting.kind == Kind::kNumberList;
  if (has_numbers && separator == ';') std::ranges::replace(cell, '.', ',');
  if (setting.kind == Kind::kNumber) return out.append(cell);
  write_csv_text(out, cell);
}

}  // namespace

Result<TagSheet> TagSheet::open(std::string_view text, std::string file_name) {
  std::vector<std::string_view> known(sheet_columns().size());
  std::ranges::transform(sheet_columns(), known.begin(), &Setting::name);
  const std::string context = file_name.empty() ? "the tag list" : file_name;
  TagSheet sheet(WEIR_TRY(CsvReader::open(text, known).with_context(context)),
                 std::move(file_name));
  for (const std::string& heading : sheet.csv_.header()) {
    const std::string key = key_of_heading(heading);
    if (!key.empty() && find_setting(sheet_columns(), key) == nullptr) {
      return sheet.blame(heading, unknown_key_advice(key, known) +
                                      " (a field of your own goes in a column fields.NAME)");
    }
    if (!key.empty() &&
        std::ranges::any_of(sheet.keys_, [&](auto& other) { return same_name(other, key); }))
      return sheet.blame(key, "there are two");
    sheet.keys_.push_back(key);
  }
  if (std::ranges::count(sheet.keys_, "name") == 0) return sheet.blame("name", "it is missing");
  return sheet;
}

Result<bool> TagSheet::next() {
  return file_name_.empty() ? csv_.next() : csv_.next().with_context(file_name_);
}

std::string_view TagSheet::cell(std::string_view key) const {
  const auto found = std::ranges::find(keys_, key);
  return found == keys_.end() ? "" : trim(csv_.cells()[found - keys_.begin()]);
}

Settings TagSheet::blank() const {
  return {"column ", fmt::format("{}{}row {}", file_name_, file_name_.empty() ? "" : ": ", row())};
}

Status TagSheet::blame(std::string_view key, std::string_view problem) const {
  return blank().blame(key, problem);
}

Result<std::string> TagSheet::plain_cell(const Setting& setting, const std::string& cell) const {
  if (setting.kind == Kind::kBoolean) {
    const std::string word = fold_case(trim(cell));
    if (std::ranges::count(kTrueWords, word) > 0) return "true";
    return std::ranges::count(kFalseWords, word) > 0 ? "false" : word;
  }
  if (setting.kind != Kind::kNumber && setting.kind != Kind::kNumberList) return cell;
  std::string numbers;
  for (const std::string_view item : split(cell, kListSeparator)) {
    if (!numbers.empty()) numbers += kListSeparator;
    numbers += WEIR_TRY(csv_.plain_number(item));
  }
  return numbers;
}

Result<Settings> TagSheet::read(const SettingList& declared, Cells before) const {
  Settings tag = blank();
  for (std::size_t column = 0; column < keys_.size(); ++column) {
    const std::string& key = keys_[column];
    const std::string& given = csv_.cells()[column];
    if (key == kSourceColumn) continue;
    const bool is_empty = trim(given).empty();
    // An export cannot tell empty text from none, and must read back as no change.
    std::erase_if(before, [&](const auto& cell) {
      return same_name(cell.first, key) && !(is_empty && trim(cell.second).empty());
    });
    if (is_empty) continue;
    if (key.empty()) return blame(std::to_string(column + 1), "it has no heading");
    const Setting* setting = find_setting(declared, key);
    if (setting == nullptr) return blame(key, "it is for another type of source");
    before[key] = WEIR_TRY(tag.check(key, plain_cell(*setting, given)));
  }
  // A memory tag's first value is text until its type is known.
  if (const auto initial = before.find("initial"); initial != before.end()) {
    const std::string type = before.contains("type") ? fold_case(trim(before.at("type"))) : "";
    const Setting as{.kind = type == "bool" ? Kind::kBoolean : Kind::kNumber};
    if (type == "bool" || (type != "string" && initial->second.find(',') != std::string::npos)) {
      initial->second = WEIR_TRY(tag.check("initial", plain_cell(as, initial->second)));
    }
  }
  WEIR_TRY(tag.read(declared, before));
  return tag;
}

std::string write_tag_sheet(const SourceDefinitions& sources, char separator) {
  std::set<std::pair<const Setting*, std::string>> columns;
  const auto use = [&](const std::string& key) {
    columns.emplace(find_setting(sheet_columns(), key), key);
  };
  for (const char* key : {"name", "description", "unit"}) use(key);
  for (const auto& source : sources) {
    if (!source->name().empty()) use(std::string(kSourceColumn));
    for (const Cells& tag : source->tags) {
      for (const auto& [key, cell] : tag) use(key);
    }
  }
  Buffer out;
  // Without the mark, Excel takes UTF-8 for the local character set.
  out.append("\xEF\xBB\xBF");
  const auto write_row = [&](const auto& write) {
    for (const auto& column : columns) {
      if (column != *columns.begin()) out.append(separator);
      write(*column.first, column.second);
    }
    out.append("\r\n");
  };
  write_row([&](const Setting& /*setting*/, const std::string& key) { write_csv_text(out, key); });
  for (const auto& source : sources) {
    for (Cells tag : source->tags) {
      tag[std::string(kSourceColumn)] = source->name();
      write_row([&](const Setting& setting, const std::string& key) {
        write_cell(out, setting, tag[key], separator);
      });
    }
  }
  return out.str();
}

}  // namespace weir::hub
