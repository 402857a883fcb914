#include "api/sds/list.h"

#include "base/text.h"

namespace weir::api {

Result<ListRequest> list_request(const Call& call, std::string_view usual_order) {
  using By = ListRequest::By;
  constexpr std::array<std::tuple<std::string_view, By, SearchField>, 8> kOrders{{
      {"Id", By::kText, SearchField::kId},
      {"Name", By::kText, SearchField::kName},
      {"Description", By::kText, SearchField::kDescription},
      {"TypeId", By::kText, SearchField::kTypeId},
      {"SourceTypeId", By::kText, SearchField::kSourceTypeId},
      {"TargetTypeId", By::kText, SearchField::kTargetTypeId},
      {"CreatedDate", By::kCreated, SearchField::kId},
      {"ModifiedDate", By::kModified, SearchField::kId},
  }};
  ListRequest request{WEIR_TRY(Search::parse(call.query.get("query").value_or("")))};
  request.filter = call.query.get("filter").value_or("");
  request.skip = WEIR_TRY(call.query.number("skip", 0, INT32_MAX));
  request.count = WEIR_TRY(call.query.number("count", 100, INT32_MAX));

  const std::string_view text = trim(call.query.get("orderby").value_or(usual_order));
  const std::string_view name = text.substr(0, text.find(' '));
  const std::string_view direction = trim(text.substr(name.size()));
  request.descending = same_word(direction, "desc");
  std::vector<std::string_view> names;
  for (const auto& [known, by, field] : kOrders) {
    names.push_back(known);
    if (!same_word(known, name) ||
        !(request.descending || direction.empty() || same_word(direction, "asc")))
      continue;
    request.by = by;
    request.field = field;
    return request;
  }
  return invalid("orderby: {} is not one of {}, with asc or desc after it", quote(text),
                 join(names, ", "));
}

}  // namespace weir::api
