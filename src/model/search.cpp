#include "model/search.h"

#include "base/text.h"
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

class TermMatcher {
 public:
  explicit TermMatcher(const SearchNode& term) : term_(term) {}

  bool operator()(const Stream& stream) {
    if (in_member("id", stream.id) || in_member("name", stream.name) ||
        in_member("description", stream.description) || in_member("typeid", stream.type_id)) {
      return true;
    }
    return std::ranges::any_of(stream.tags, [&](auto& tag) { return in_member("tags", tag); }) ||
           std::ranges::any_of(stream.metadata, [&](auto& entry) {
             return selects_metadata_key(entry.first) && in_value(entry.second);
           });
  }

  bool operator()(const Type& type) {
    return in_member("id", type.id) || in_member("name", type.name) ||
           in_member("description", type.description) || in_properties(type);
  }

 private:
  bool in_properties(const Type& type) {
    const auto in_names = [&](const auto& part) {
      return in_member("properties", part.id) || in_member("properties", part.name);
    };
    return std::ranges::any_of(type.properties, in_names) ||
           std::ranges::any_of(parts_of(type), [&](const TypePtr& part) {
             return in_names(*part) || in_properties(*part);
           });
  }

  bool names_member(std::string_view name) const {
    return term_.field->form == Form::kExact && term_.field->head == name;
  }

  bool in_member(std::string_view name, std::string_view value) {
    return !value.empty() && (!term_.field || names_member(name)) && in_value(value);
  }

  bool selects_metadata_key(std::string_view key) {
    if (!term_.field) return true;
    for (const std::string_view member : {"id", "name", "description", "typeid", "tags"}) {
      if (names_member(member)) return false;
    }
    return fits(*term_.field, fold_case(key, scratch_));
  }

  bool in_value(std::string_view value) {
    const SearchPattern& pattern = term_.value;
    if (pattern.is_anything()) return true;
    std::string_view rest = fold_case(value, scratch_);
    if (pattern.is_phrase) return fits(pattern, rest);
    if (rest.find(pattern.head) == rest.npos) return false;
    while (!rest.empty()) {
      const std::string_view word(rest.begin(), std::ranges::find_if(rest, is_space));
      // With its punctuation too, so that "kiln.*" is a plain prefix.
      if (fits(pattern, word) || fits(pattern, without_trailing_punctuation(word))) return true;
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    }
    return false;
  }

  const SearchNode& term_;
  std::string scratch_;
};

template <typename Object>
bool holds(const SearchNode& node, const Object& object) {
  if (node.kind == SearchNode::Kind::kTerm) return TermMatcher(node)(object);
  const auto operand_holds = [&](const SearchNode& operand) { return holds(operand, object); };
  if (node.kind == SearchNode::Kind::kAnd) return std::ranges::all_of(node.operands, operand_holds);
  return std::ranges::any_of(node.operands, operand_holds) == (node.kind == SearchNode::Kind::kOr);
}

}  // namespace

bool Search::matches(const Stream& stream) const { return !root_ || holds(*root_, stream); }

bool Search::matches(const Type& type) const { return !root_ || holds(*root_, type); }

}  // namespace weir
