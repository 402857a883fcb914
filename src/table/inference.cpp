#include "table/inference.h"

#include <set>

#include "base/numbers.h"
#include "base/text.h"
#include "table/message_reader.h"
#include "table/number_text.h"

namespace weir::table {
namespace {

using Spelling = Survey::Spelling;
using Finding = Survey::Finding;

template <typename Holds>
bool all_values(const Finding& finding, Holds holds) {
  return std::ranges::all_of(
      finding.values, [&](const auto& value) { return holds(value.first, trim(value.second)); });
}

bool spells_number(Spelling spelling, std::string_view text, char decimal_mark) {
  if (spelling != Spelling::kText) return spelling == Spelling::kNumber;
  // A code such as 007 would lose its zeros.
  const bool is_code = text.size() > 1 && text[0] == '0' && is_digit(text[1]);
  std::string scratch;
  return !is_code && (text == "NaN" || stored_number(text, decimal_mark, scratch));
}

bool is_number_with(const Finding& finding, char decimal_mark) {
  return all_values(finding, [&](Spelling spelling, std::string_view text) {
    return spells_number(spelling, text, decimal_mark);
  });
}

bool has_clear_decimal_mark(const Finding& finding, char mark) {
  return is_number_with(finding, mark) &&
         !all_values(finding, [&](Spelling spelling, std::string_view text) {
           return spelling != Spelling::kText || text.find(mark) == text.npos ||
                  is_ambiguous_number(text);
         });
}

// The simplest first. A date with dots never has the month first.
const std::vector<TimeFormat>& usual_time_formats() {
  static const std::vector<TimeFormat> all = [] {
    std::vector<TimeFormat> made{TimeFormat()};
    for (const std::string_view date :
         {"yyyy-M-d", "yyyy/M/d", "d.M.yyyy", "d/M/yyyy", "M/d/yyyy", "d-M-yyyy", "M-d-yyyy",
          "d MMM yyyy", "d-MMM-yyyy", "MMM d, yyyy", "d.M.yy", "d/M/yy", "M/d/yy", "d-MMM-yy"}) {
      for (const std::string_view clock :
           {"", " H:mm", " H:mm:ss", " H:mm:ss,fff", " h:mm tt", " h:mm:ss tt"}) {
        made.push_back(*TimeFormat::make(fmt::format("{}{}", date, clock)));
      }
    }
    made.push_back(*TimeFormat::make("yyyyMMdd-HH:mm:ss"));
    made.push_back(*TimeFormat::make("yyyyMMdd'T'HHmmss"));
    return made;
  }();
  return all;
}

std::string usable_column_name(std::string_view wanted, std::set<std::string>& taken) {
  constexpr std::size_t kLongestName = 200;
  std::string stem(trim(utf8_prefix(wanted, kLongestName)));
  std::ranges::replace_if(stem, [](unsigned char c) { return c == '/' || c < ' '; }, '_');
  if (stem.empty()) stem = "column";
  std::string name = stem;
  for (int number = 2; !taken.insert(fold_case(name)).second; ++number)
    name = fmt::format("{}_{}", stem, number);
  return name;
}

class Typist {
 public:
  Typist(const TablePlan& plan, const Survey& survey, Inference& out) : out_(out) {
    const auto is_shown = [&](char mark) {
      return std::ranges::any_of(survey.findings, [&](const Finding& finding) {
        return has_clear_decimal_mark(finding, mark);
      });
    };
    if (plan.settings.cells().contains("decimal_separator")) {
      mark_ = plan.decimal_mark;
    } else if (is_shown('.') != is_shown(',')) {
      mark_ = is_shown('.') ? '.' : ',';
    } else {
      mark_ = survey.decimal_mark;
    }
    if (mark_ == ',') out.settings["decimal_separator"] = ",";
  }

  void type(const Finding& finding, Cells& column) const {
    column["type"] = "text";
    if (finding.values.empty()) return doubt(column, "had no value, so its type is unknown");
    if (type_as_number(finding, column) || type_as_time(finding, column)) return;
    if (is_number_with(finding, '.') || is_number_with(finding, ','))
      return doubt(column, fmt::format("holds numbers such as {}, which are not clear with the "
                                       "decimal separator of the others",
                                       quote(finding.values[0].second)));
    // Such as a column of prices with one "n/a", or of times in two formats.
    const auto is_typed = [&](const auto& value) {
      const std::string_view text = trim(value.second);
      return spells_number(value.first, text, mark_.value_or('.')) ||
             (value.first == Spelling::kText && !text.empty() && is_digit(text[0]) &&
              std::ranges::any_of(usual_time_formats(),
                                  [&](auto& format) { return format.read(text).has_value(); }));
    };
    if (std::ranges::none_of(finding.values, is_typed)) return;
    const auto odd = std::ranges::find_if_not(finding.values, is_typed);
    doubt(column, odd == finding.values.end()
                      ? "holds numbers or times in several spellings"
                      : "holds numbers or times, but also " + quote(odd->second));
  }

 private:
  void doubt(const Cells& column, std::string_view what) const {
    out_.doubts.push_back(fmt::format("column {} {}", quote(column.at("name")), what));
  }

  bool type_as_number(const Finding& finding, Cells& column) const {
    if (!mark_ && (is_number_with(finding, '.') || is_number_with(finding, ','))) {
      for (const auto& [spelling, text] : finding.values) {
        if (spelling != Spelling::kText || text.find_first_of(".,") == text.npos) continue;
        doubt(column, fmt::format("holds {}, whose mark may separate decimals or thousands; set "
                                  "decimal_separator",
                                  quote(text)));
        return true;
      }
    }
    if (!is_number_with(finding, mark_.value_or('.'))) return false;
    column["type"] = "number";
    for (const auto& [format, scale] : {std::pair("POSIX", 1.0), {"POSIXMILLIS", 1e3}}) {
      const auto is_recent = [unit = scale](Spelling /*spelling*/, std::string_view text) {
        const double seconds = parse_float<double>(text).value_or(0) / unit;
        return seconds > 1.2e9 && seconds < 2.5e9;
      };
      if (all_values(finding, is_recent))
        doubt(column, fmt::format("may be a time; if so, its time_format is {}", format));
    }
    return true;
  }

  bool type_as_time(const Finding& finding, Cells& column) const {
    const TimeFormat* chosen = nullptr;
    for (const TimeFormat& format : usual_time_formats()) {
      const auto fits = [&](Spelling spelling, std::string_view text) {
        return spelling == Spelling::kText && format.read(text);
      };
      if (!all_values(finding, fits)) continue;
      if (chosen == nullptr) chosen = &format;
      // Even where day and month are equal so far, the next message would be a guess.
      const std::string_view first = chosen->pattern();
      if (!first.starts_with('d') || !format.pattern().starts_with('M')) continue;
      doubt(column, fmt::format("holds {}, which may have the day or the month first; make it a "
                                "time with the time_format {} or {}",
                                quote(finding.values[0].second), first, format.pattern()));
      return true;
    }
    if (chosen == nullptr) return false;
    column["type"] = "time";
    if (!chosen->pattern().empty()) column["time_format"] = chosen->pattern();
    return true;
  }

  Inference& out_;
  std::optional<char> mark_;
};

// Fails if the body cannot be read.
Result<std::string> surveyable_body(const TablePlan& plan, const Delivery& message) {
  WEIR_TRY(message.fault);
  std::string room;
  std::string body(WEIR_TRY(decode_body(plan, message.body, room)));
  Survey trial;
  WEIR_TRY(plan.format->survey(plan.settings, {&body, 1}, trial));
  return body;
}

}  // namespace

Result<Inference> infer_columns(const TablePlan& plan, std::span<const Delivery> messages) {
  Inference inference;
  std::vector<std::string> bodies;
  Status first_failure;
  for (const Delivery& message : messages) {
    Result<std::string> body = surveyable_body(plan, message);
    if (first_failure.ok()) first_failure = body.status();
    if (body.ok()) bodies.push_back(*std::move(body));
  }
  if (bodies.empty()) return first_failure.ok() ? invalid("no message came") : first_failure;
  if (!first_failure.ok()) {
    inference.doubts.push_back(fmt::format("{} message(s) could not be read: {}",
                                           messages.size() - bodies.size(),
                                           first_failure.message()));
  }

  Survey survey;
  WEIR_TRY(plan.format->survey(plan.settings, bodies, survey));
  for (const Delivery& message : messages) {
    if (!message.topic.empty()) survey.add("topic", "$topic", message.topic, Spelling::kWord);
  }
  if (survey.findings.empty()) return invalid("the messages hold no values");
  inference.settings = survey.settings;
  const Typist typist(plan, survey, inference);
  std::set<std::string> names;
  for (const Finding& finding : survey.findings) {
    Cells column{{"name", usable_column_name(finding.name, names)}, {"path", finding.path}};
    typist.type(finding, column);
    inference.columns.push_back(std::move(column));
  }
  return inference;
}

}  // namespace weir::table
