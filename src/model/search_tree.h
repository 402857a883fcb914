#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// A parsed query; shared by the parser and the matcher only.
namespace weir {

// Folded text with wildcards.
struct SearchPattern {
  enum class Form {
    kExact,     // head
    kAround,    // head*tail, either of which may be empty
    kContains,  // *head*
  };
  Form form = Form::kExact;
  std::string head;
  std::string tail;
  bool is_phrase = false;  // Compared with a whole value instead of each of its words.

  bool is_anything() const { return form != Form::kExact && head.empty() && tail.empty(); }
};

struct SearchNode {
  enum class Kind { kTerm, kNot, kAnd, kOr };
  Kind kind = Kind::kTerm;
  std::vector<SearchNode> operands;

  std::optional<SearchPattern> field;
  SearchPattern value;
};

// Punctuation at the end of a word is not part of it, in queries and in values.
constexpr std::string_view without_trailing_punctuation(std::string_view word) {
  return word.substr(0, word.find_last_not_of(R"(!"#%&'()*,-./:;?@[\]_{})") + 1);
}

}  // namespace weir
