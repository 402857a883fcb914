#include "base/text.h"
#include "model/filter.h"
#include "model/filter_tree.h"
#include "model/stream.h"
#include "model/stream_view.h"
#include "model/units.h"

namespace weir {
namespace {

// A member of an object's JSON. Empty text is null there, and so it is here.
template <typename Object>
struct ListedMember {
  std::string_view name;
  filter::Kind kind;
  std::function<Number(const Object&)> number;
  std::function<std::string_view(const Object&)> text;
};

template <typename Value>
Number listed_number(const Value& value) {
  if constexpr (std::is_same_v<Value, Time>) {
    return ticks_of(value);
  } else if constexpr (std::is_enum_v<Value>) {
    return static_cast<int>(value);
  } else if constexpr (std::is_floating_point_v<Value>) {
    return static_cast<double>(value);
  } else {
    return value ? listed_number(*value) : kNullNumber;
  }
}

template <typename Object, typename Value>
ListedMember<Object> listed(std::string_view name, Value Object::* member) {
  using enum filter::Kind;
  if constexpr (std::is_convertible_v<Value, std::string_view>) {
    return {name, kText, {}, [=](const Object& of) { return std::string_view(of.*member); }};
  } else {
    const auto kind = std::is_same_v<Value, Time>       ? kTime
                      : std::is_floating_point_v<Value> ? kReal
                                                        : kWhole;
    return {name, kind, [=](const Object& of) { return listed_number(of.*member); }};
  }
}

template <typename Object>
const std::vector<ListedMember<Object>> kListedMembers;

template <>
const std::vector<ListedMember<Type>> kListedMembers<Type>{
    listed("Id", &Type::id),
    listed("Name", &Type::name),
    listed("Description", &Type::description),
    listed("SdsTypeCode", &Type::code),
    listed("InterpolationMode", &Type::interpolation),
    listed("ExtrapolationMode", &Type::extrapolation),
    listed("CreatedDate", &Type::created),
    listed("ModifiedDate", &Type::created),
};

template <>
const std::vector<ListedMember<Stream>> kListedMembers<Stream>{
    listed("Id", &Stream::id),
    listed("Name", &Stream::name),
    listed("Description", &Stream::description),
    listed("TypeId", &Stream::type_id),
    listed("InterpolationMode", &Stream::interpolation),
    listed("ExtrapolationMode", &Stream::extrapolation),
    listed("CreatedDate", &Stream::created),
    listed("ModifiedDate", &Stream::modified),
};

template <>
const std::vector<ListedMember<StreamView>> kListedMembers<StreamView>{
    listed("Id", &StreamView::id),
    listed("Name", &StreamView::name),
    listed("Description", &StreamView::description),
    listed("SourceTypeId", &StreamView::source_type_id),
    listed("TargetTypeId", &StreamView::target_type_id),
    listed("CreatedDate", &StreamView::created),
    listed("ModifiedDate", &StreamView::modified),
};

template <>
const std::vector<ListedMember<Unit>> kListedMembers<Unit>{
    listed("Id", &Unit::id),
    listed("Name", &Unit::id),
    listed("DisplayName", &Unit::id),
    listed("Abbreviation", &Unit::abbreviation),
    listed("QuantityId", &Unit::quantity),
    listed("ConversionFactor", &Unit::factor),
    listed("ConversionOffset", &Unit::offset),
};

template <>
const std::vector<ListedMember<Quantity>> kListedMembers<Quantity>{listed("Id", &Quantity::id),
                                                                   listed("Name", &Quantity::id)};

template <typename Object>
class ListedSubject final : public filter::Subject {
 public:
  explicit ListedSubject(const Object& object) : object_(object) {}

  Number number(std::size_t member) override {
    return kListedMembers<Object>[member].number(object_);
  }
  std::optional<std::string_view> text(std::size_t member, std::string& room) override {
    const std::string_view text = kListedMembers<Object>[member].text(object_);
    if (text.empty()) return {};
    return fold_case(text, room);
  }

 private:
  const Object& object_;
};

template <typename Object>
Result<filter::Node> find_listed_member(std::span<const std::string> path) {
  std::vector<std::string_view> names;
  for (const ListedMember<Object>& member : kListedMembers<Object>) {
    if (path.size() == 1 && same_word(member.name, path[0])) {
      return filter::Node{.op = filter::Op::kMember, .kind = member.kind, .member = names.size()};
    }
    names.push_back(member.name);
  }
  return invalid("{} is not one of {}", quote(path[0]), join(names, ", "));
}

}  // namespace

template <typename Object>
Result<ListFilter<Object>> ListFilter<Object>::parse(std::string_view text) {
  ListFilter parsed;
  if (trim(text).empty()) return parsed;
  parsed.root_ = std::make_shared<filter::Node>(
      WEIR_TRY(filter::parse(text, find_listed_member<Object>, true)));
  return parsed;
}

template <typename Object>
Result<bool> ListFilter<Object>::matches(const Object& object) const {
  if (!root_) return true;
  ListedSubject subject(object);
  return filter::holds(*root_, subject);
}

template class ListFilter<Type>;
template class ListFilter<Stream>;
template class ListFilter<StreamView>;
template class ListFilter<Unit>;
template class ListFilter<Quantity>;

}  // namespace weir
