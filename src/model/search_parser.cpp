#include "base/limits.h"
#include "base/text.h"
#include "model/search.h"
#include "model/search_tree.h"

namespace weir {
namespace {

using Kind = SearchNode::Kind;
using FieldName = std::optional<SearchPattern>;

// any := all (["OR"] all)*      all := one ("AND" one)*
// one := "NOT" one | [pattern ":"] ("(" any ")" | pattern)
class SearchParser {
 public:
  SearchParser(std::string_view query, FieldName bare_field)
      : query_(query), bare_field_(std::move(bare_field)) {}

  Result<SearchNode> parse() {
    SearchNode root = WEIR_TRY(parse_any(std::nullopt, 0));
    if (!at_end()) return problem("this ) has no (");
    return root;
  }

 private:
  Result<SearchNode> parse_any(const FieldName& field, std::size_t depth) {
    SearchNode any{.kind = Kind::kOr};
    do {
      SearchNode all{.kind = Kind::kAnd};
      do {
        all.operands.push_back(WEIR_TRY(parse_one(field, depth)));
      } while (take_operator("AND"));
      any.operands.push_back(simplified(std::move(all)));
    } while (take_operator("OR") || (!at_end() && !next_is(')')));
    return simplified(std::move(any));
  }

  Result<SearchNode> parse_one(const FieldName& field, std::size_t depth) {
    if (depth > limits::kQueryDepth) {
      return problem(fmt::format("the query is nested more than {} deep", limits::kQueryDepth));
    }
    if (take_operator("NOT")) {
      SearchNode negation{.kind = Kind::kNot};
      negation.operands.push_back(WEIR_TRY(parse_one(field, depth + 1)));
      return negation;
    }
    if (take('(')) {
      SearchNode inner = WEIR_TRY(parse_any(field, depth + 1));
      if (!take(')')) return problem("a ) is missing");
      return inner;
    }
    if (at_end() || next_is(')') || at_operator("AND") || at_operator("OR")) {
      return problem("a search term is missing");
    }

    SearchPattern pattern = WEIR_TRY(parse_pattern(!field));
    if (!field && take(':')) return parse_one(pattern, depth + 1);
    if (!pattern.is_phrase) {
      std::string& end = pattern.form == SearchPattern::Form::kExact ? pattern.head : pattern.tail;
      if (const auto word = without_trailing_punctuation(end); !word.empty())
        end.resize(word.size());
    }
    return SearchNode{.field = field ? field : bare_field_, .value = std::move(pattern)};
  }

  // A word with wildcards, or a phrase with one at either end.
  Result<SearchPattern> parse_pattern(bool colon_ends_it) {
    std::vector<std::string> pieces(1);  // The text around each wildcard.
    bool is_phrase = false;
    while (!at_word_end(at_) && !(colon_ends_it && next_is(':'))) {
      if (take('*')) {
        if (pieces.size() == 1 || !pieces.back().empty()) pieces.emplace_back();
      } else if (is_phrase) {
        return problem("only a * can follow a phrase; put a space after the closing quote");
      } else if (next_is('"') && pieces.front().empty() && pieces.back().empty() &&
                 pieces.size() <= 2) {
        is_phrase = true;
        for (++at_; !take('"'); pieces.back() += take_character()) {
          if (at_ == query_.size()) return problem("a closing quote is missing");
        }
      } else if (next_is('"')) {
        return problem("a quote inside a word needs a backslash before it");
      } else {
        pieces.back() += take_character();
      }
    }

    using Form = SearchPattern::Form;
    if (pieces.size() == 1) {
      if (pieces[0].empty() && !is_phrase) return problem("a field name is missing");
      return SearchPattern{Form::kExact, fold_case(pieces[0]), "", is_phrase};
    }
    if (pieces.size() == 2) {
      return SearchPattern{Form::kAround, fold_case(pieces[0]), fold_case(pieces[1]), is_phrase};
    }
    if (pieces.size() == 3 && pieces.front().empty() && pieces.back().empty()) {
      return SearchPattern{Form::kContains, fold_case(pieces[1]), "", is_phrase};
    }
    return problem("a term takes one *, or one at each end");
  }

  char take_character() {
    constexpr std::string_view kEscapable = R"("|/*\():)";
    if (next_is('\\') && at_ + 1 < query_.size() &&
        kEscapable.find(query_[at_ + 1]) != kEscapable.npos) {
      ++at_;
    }
    return query_[at_++];
  }

  static SearchNode simplified(SearchNode node) {
    return node.operands.size() == 1 ? std::move(node.operands[0]) : std::move(node);
  }

  bool at_word_end(std::size_t at) const {
    return at == query_.size() || is_space(query_[at]) || query_[at] == '(' || query_[at] == ')';
  }
  bool at_end() {
    while (at_ < query_.size() && is_space(query_[at_])) ++at_;
    return at_ == query_.size();
  }
  bool at_operator(std::string_view word) {
    return !at_end() && query_.substr(at_).starts_with(word) && at_word_end(at_ + word.size());
  }
  bool take_operator(std::string_view word) {
    if (!at_operator(word)) return false;
    at_ += word.size();
    return true;
  }
  bool next_is(char wanted) const { return at_ < query_.size() && query_[at_] == wanted; }
  bool take(char wanted) {
    if (!next_is(wanted)) return false;
    ++at_;
    return true;
  }

  Status problem(std::string_view what) const {
    return invalid("in the query {} at character {}: {}", quote(query_),
                   count_characters(query_.substr(0, at_)) + 1, what);
  }

  std::string_view query_;
  FieldName bare_field_;
  std::size_t at_ = 0;
};

}  // namespace

Result<Search> Search::parse(std::string_view query, BareTerms bare) {
  if (query.size() > limits::kQueryBytes) {
    return invalid("a query has at most {} bytes", limits::kQueryBytes);
  }
  if (trim(query).empty() || trim(query) == "*") return Search();
  const FieldName bare_field =
      bare == BareTerms::kIdOnly ? FieldName(SearchPattern{.head = "id"}) : std::nullopt;
  SearchNode root = WEIR_TRY(SearchParser(query, bare_field).parse());
  return Search(std::make_shared<const SearchNode>(std::move(root)));
}

}  // namespace weir
