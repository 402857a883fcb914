#include <numeric>

#include "base/numbers.h"
#include "base/text.h"
#include "table/format/fix_tags.h"
#include "table/format/format.h"

namespace weir::table {
namespace {

constexpr char kSoh = '\x01';
constexpr FixTag kBeginString = 8, kBodyLength = 9, kCheckSum = 10, kMarketDataEntries = 268;

struct FixField {
  FixTag tag;
  std::string_view value;
};
using FixFields = std::span<const FixField>;

// Cuts a body into FIX messages and their fields. A message ends with its checksum or its line.
class FixScanner {
 public:
  explicit FixScanner(bool verifies) : verifies_(verifies) {}

  template <typename Visit>
  Status each_message(std::string_view body, Visit visit) {
    separator_ = body.find(kSoh) == body.npos ? '|' : kSoh;
    if (separator_ != kSoh && body.find("^A") != body.npos) body = with_real_separators(body);
    for (std::size_t number = 1;; ++number) {
      while (!body.empty() && is_space(body[0])) body.remove_prefix(1);
      if (body.empty()) return {};
      Status status = take_message(body);
      if (status.ok()) status = visit(FixFields(fields_));
      if (!status.ok())
        return number == 1 ? status : status.with_context(fmt::format("message {}", number));
    }
  }

 private:
  std::string_view with_real_separators(std::string_view body) {
    separator_ = kSoh;
    respelled_.clear();
    for (std::size_t at = 0; at < body.size(); ++at) {
      const bool is_separator = body.substr(at).starts_with("^A");
      respelled_ += is_separator ? kSoh : body[at];
      if (is_separator) ++at;
    }
    return respelled_;
  }

  // A value may hold a line's end only where real separators show that it goes on.
  std::size_t value_size(std::string_view text) const {
    if (separator_ == kSoh && text.find(kSoh) != text.npos && fields_.back().tag != kCheckSum)
      return text.find(kSoh);
    return std::ranges::find_if(text,
                                [&](char c) { return c == separator_ || c == '\r' || c == '\n'; }) -
           text.begin();
  }

  Status take_message(std::string_view& text) {
    const std::string_view whole = text;
    fields_.clear();
    while (!text.empty() && !is_space(text[0])) {
      const std::size_t field_start = whole.size() - text.size();
      const std::size_t equals = text.find('=');
      const auto tag = parse_integer<FixTag>(text.substr(0, equals));
      if (equals == text.npos || !tag) return invalid("{} is not TAG=VALUE", quote(text));
      text.remove_prefix(equals + 1);
      const FixField previous = fields_.empty() ? FixField{} : fields_.back();
      fields_.push_back({*tag});
      const bool is_data = *tag != 0 && fix_data_tag_after(previous.tag) == *tag;
      const std::size_t size = is_data
                                   ? parse_integer<std::size_t>(previous.value).value_or(SIZE_MAX)
                                   : value_size(text);
      if (size > text.size() || (is_data && size < text.size() && text[size] != separator_))
        return invalid("tag {} is not as long as tag {} says", *tag, previous.tag);
      fields_.back().value = text.substr(0, size);
      text.remove_prefix(size + (text.substr(size).starts_with(separator_) ? 1 : 0));
      if (*tag == kCheckSum) return verify(whole.substr(0, field_start));
    }
    return verify(whole.substr(0, whole.size() - text.size()));
  }

  // `summed` is all before the checksum. Messages on a bus often lack these fields.
  Status verify(std::string_view summed) const {
    if (!verifies_ || fields_[0].tag != kBeginString) return {};
    if (fields_.size() > 1 && fields_[1].tag == kBodyLength) {
      const std::string_view stated = fields_[1].value;
      const auto length = summed.data() + summed.size() - (stated.data() + stated.size()) - 1;
      if (parse_integer<std::ptrdiff_t>(stated) != length)
        return invalid("BodyLength is {}, but the body has {} bytes", quote(stated), length);
    }
    if (fields_.back().tag != kCheckSum) return {};
    const unsigned sum = std::accumulate(summed.begin(), summed.end(), 0U, [&](unsigned n, char c) {
      return n + static_cast<unsigned char>(c == separator_ ? kSoh : c);
    });
    if (parse_integer<unsigned>(fields_.back().value) == sum % 256) return {};
    return invalid("CheckSum is {}, but the bytes sum to {:03}", quote(fields_.back().value),
                   sum % 256);
  }

  const bool verifies_;
  char separator_ = kSoh;
  std::string respelled_;
  std::vector<FixField> fields_;
};

Result<FixTag> read_fix_tag(std::string_view text) {
  if (const auto tag = parse_fix_tag(trim(text))) return *tag;
  return invalid("{} is neither a tag's number nor a usual name such as Symbol", quote(text));
}

class FixParser final : public Parser {
 public:
  FixParser(bool verifies, FixTag count_tag, std::vector<FixTag> members)
      : scanner_(verifies), count_tag_(count_tag), members_(std::move(members)) {}

  Status add_column(std::size_t column, const std::string& path) override {
    const std::size_t mark = path.find('#');
    const auto occurrence = mark == path.npos ? std::optional<std::size_t>(1)
                                              : parse_integer<std::size_t>(path.substr(mark + 1));
    if (occurrence.value_or(0) == 0) return invalid("write 270#2 for the second 270");
    columns_.push_back({column, WEIR_TRY(read_fix_tag(path.substr(0, mark))), *occurrence});
    return {};
  }

  Status parse(std::string_view body, Records& out) override {
    return scanner_.each_message(body, [&](FixFields fields) {
      return count_tag_ == 0 ? add_record({fields}, out) : add_group(fields, out);
    });
  }

 private:
  struct Place {
    std::size_t column;
    FixTag tag;
    std::size_t occurrence;
  };

  Status add_group(FixFields fields, Records& out) const {
    const auto count = std::ranges::find(fields, count_tag_, &FixField::tag);
    if (count == fields.end()) return invalid("tag {}, the record_path, is missing", count_tag_);
    const auto first = count + 1;
    const auto stated = parse_integer<std::ptrdiff_t>(count->value);
    if (stated == 0) return {};
    const auto end = std::find_if(first, fields.end(), [&](const FixField& field) {
      return members_.empty() ? field.tag == kCheckSum
                              : std::ranges::count(members_, field.tag) == 0;
    });
    const auto entries =
        first == end ? 0 : std::ranges::count(first, end, first->tag, &FixField::tag);
    if (stated != entries) {
      return invalid("tag {} announces {} entries, but there are {}", count_tag_,
                     quote(count->value), entries);
    }
    for (auto entry = first; entry != end;) {
      const auto next = std::ranges::find(entry + 1, end, first->tag, &FixField::tag);
      WEIR_TRY(add_record({{entry, next}, {fields.begin(), first}, {end, fields.end()}}, out));
      entry = next;
    }
    return {};
  }

  // A tag is looked for in each of the parts in turn.
  Status add_record(std::initializer_list<FixFields> parts, Records& out) const {
    WEIR_TRY(out.add_record());
    for (const Place& place : columns_) {
      for (const FixFields part : parts) {
        std::size_t seen = 0;
        const auto found = std::ranges::find_if(part, [&](const FixField& field) {
          return field.tag == place.tag && ++seen == place.occurrence;
        });
        if (found == part.end()) continue;
        if (!is_utf8(found->value))
          return invalid("tag {} is not UTF-8 text; name the encoding", place.tag);
        WEIR_TRY(out.put_number(place.column, found->value));
        break;
      }
    }
    return {};
  }

  FixScanner scanner_;
  const FixTag count_tag_;
  const std::vector<FixTag> members_;
  std::vector<Place> columns_;
};

Result<FixTag> fix_count_tag(const Settings& table) {
  if (!table.has("record_path") || trim(table.text("record_path")).empty()) return FixTag{0};
  return table.check("record_path", read_fix_tag(table.text("record_path")));
}

Result<std::unique_ptr<Parser>> make_fix_parser(const Settings& table) {
  std::vector<FixTag> members;
  for (const std::string& member :
       table.find<std::vector<std::string>>("group_tags").value_or(std::vector<std::string>())) {
    members.push_back(WEIR_TRY(table.check("group_tags", read_fix_tag(member))));
  }
  return std::make_unique<FixParser>(table.get<bool>("verify_checksum"),
                                     WEIR_TRY(fix_count_tag(table)), std::move(members));
}

Status survey_fix(const Settings& table, std::span<const std::string> bodies, Survey& survey) {
  const FixTag count_tag = WEIR_TRY(fix_count_tag(table));
  survey.decimal_mark = '.';
  const auto note = [&](FixFields fields) {
    for (const auto& [tag, value] : fields) {
      if (tag == kMarketDataEntries && count_tag == 0)
        survey.settings["record_path"] = std::to_string(tag);
      if ((tag >= kBeginString && tag <= kCheckSum) || !is_utf8(value)) continue;
      const KnownFixTag* known = find_fix_tag(tag);
      const ColumnType type = known != nullptr ? known->type : ColumnType::kTime;
      survey.add(known != nullptr ? std::string(known->name) : fmt::format("Tag{}", tag),
                 std::to_string(tag), value,
                 type == ColumnType::kText     ? Survey::Spelling::kWord
                 : type == ColumnType::kNumber ? Survey::Spelling::kNumber
                                               : Survey::Spelling::kText);
    }
    return Status();
  };
  FixScanner scanner(table.get<bool>("verify_checksum"));
  for (const std::string& body : bodies) WEIR_TRY(scanner.each_message(body, note));
  return {};
}

}  // namespace

Format fix_format() {
  using Kind = Setting::Kind;
  return {
      .name = "fix",
      .help = "Fields are separated by SOH, a bar or `^A`. A path is a tag, or a usual tag's name.",
      .settings = {{.name = "record_path",
                    .help = "The count tag of a repeating group, each of whose entries is then a "
                            "record."},
                   {.name = "group_tags",
                    .kind = Kind::kTextList,
                    .help = "The tags of that group. Without them, its last entry runs to the end "
                            "of the message."},
                   {"verify_checksum", Kind::kBoolean, "true",
                    "Checks BodyLength and CheckSum where a message has them."}},
      .make_parser = make_fix_parser,
      .survey = survey_fix,
      .usual_time_format = "yyyyMMdd-HH:mm:ss",
      .checks_encoding = true};
}

}  // namespace weir::table
