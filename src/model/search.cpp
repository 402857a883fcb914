#include "model/search.h"

#include "base/text.h"
#include "model/search_texts.h"
#include "model/search_tree.h"

namespace weir {
namespace {

using Form = SearchPattern::Form;

bool fits(const SearchPattern& pattern, std::string_view folded) {
  if (pattern.form == Form::kExact) return folded == pattern.head;
  if (pattern.form == Form::kContains) return folded.find(pattern.head) != folded.npos;
  return folded.size() >= pattern.head.size() + pattern.tail.size() &&
         folded.starts_with(pattern.head) && folded.ends_with(pattern.tail);
}

constexpr std::array<std::string_view, 8> kFieldNames{
    "id", "name", "description", "typeid", "tags", "properties", "sourcetypeid", "targettypeid"};

class TermMatcher {
 public:
  explicit TermMatcher(const SearchNode& term) : term_(term) {
    if (!term.field || term.field->form != Form::kExact) return;
    const auto* name = std::ranges::find(kFieldNames, term.field->head);
    if (name != kFieldNames.end()) member_ = static_cast<SearchField>(name - kFieldNames.begin());
  }

  // Text that every match holds.
  std::string_view clue() const {
    return std::max<std::string_view>(term_.value.head, term_.value.tail,
                                      [](auto a, auto b) { return a.size() < b.size(); });
  }

  bool operator()(SearchRow row) const {
    while (row.next()) {
      bool is_selected = !term_.field || row.field == member_;
      if (row.field == SearchField::kMetadataKey) {
        // The names of a stream's own members never mean a metadata key.
        is_selected |= term_.field && member_.value_or(row.field) > SearchField::kTags &&
                       fits(*term_.field, row.text);
        row.next();
      }
      if (is_selected && in_value(row.text)) return true;
    }
    return false;
  }

 private:
  bool in_value(std::string_view rest) const {
    const SearchPattern& pattern = term_.value;
    if (pattern.is_anything()) return true;
    if (pattern.is_phrase) return fits(pattern, rest);
    // Such a term holds no space, so it lies within one word.
    if (pattern.form == Form::kContains) return fits(pattern, rest);
    if (rest.find(clue()) == rest.npos) return false;
    while (!rest.empty()) {
      const std::string_view word(rest.begin(), std::ranges::find_if(rest, is_space));
      // With its punctuation too, so that "kiln.*" is a plain prefix.
      if (fits(pattern, word) || fits(pattern, without_trailing_punctuation(word))) return true;
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    }
    return false;
  }

  const SearchNode& term_;
  std::optional<SearchField> member_;
};

std::vector<char> rows_matching(const SearchNode& node, const SearchTexts& texts) {
  using Kind = SearchNode::Kind;
  std::vector<char> found(texts.size(), node.kind == Kind::kAnd ? 1 : 0);
  if (node.kind == Kind::kTerm) {
    const TermMatcher matches(node);
    for (std::size_t row = 0; (row = texts.next_holding(matches.clue(), row)) < texts.size();
         ++row) {
      // Matches often come in runs, within which scanning ahead is wasted.
      while (row < texts.size() && matches(texts.row(row))) found[row++] = 1;
      if (row == texts.size()) break;
    }
    return found;
  }
  for (const SearchNode& operand : node.operands) {
    const std::vector<char> part = rows_matching(operand, texts);
    const auto combine = [&](auto how) { std::ranges::transform(found, part, found.begin(), how); };
    if (node.kind == Kind::kAnd) combine(std::bit_and<char>());
    if (node.kind == Kind::kOr) combine(std::bit_or<char>());
    if (node.kind == Kind::kNot)
      combine([](char /*so_far*/, char matched) { return static_cast<char>(matched ^ 1); });
  }
  return found;
}

template <typename Object>
SearchTexts texts_of(const Object& object) {
  SearchTexts texts;
  texts.add(object);
  return texts;
}

}  // namespace

std::vector<char> Search::matches(const SearchTexts& texts) const {
  return root_ ? rows_matching(*root_, texts) : std::vector<char>(texts.size(), 1);
}

bool Search::matches(const Stream& stream) const {
  return !root_ || matches(texts_of(stream))[0] != 0;
}
bool Search::matches(const Type& type) const { return !root_ || matches(texts_of(type))[0] != 0; }

}  // namespace weir
