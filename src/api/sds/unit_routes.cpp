#include "api/routes.h"
#include "api/sds/list.h"
#include "base/text.h"
#include "model/filter.h"
#include "model/units.h"

namespace weir::api {
namespace {

void write_measure(JsonWriter& json, const Unit& unit) {
  json.begin_object().member("Id", unit.id).member("Abbreviation", unit.abbreviation);
  json.member("Name", unit.id).member("DisplayName", unit.id).member("QuantityId", unit.quantity);
  write_json_number(json.key("ConversionFactor").raw_value(), static_cast<double>(unit.factor));
  write_json_number(json.key("ConversionOffset").raw_value(), static_cast<double>(unit.offset));
  json.end_object();
}

void write_measure(JsonWriter& json, const Quantity& quantity) {
  json.begin_object().member("Id", quantity.id).member("Name", quantity.id);
  write_measure(json.key("BaseUom"), quantity.units.front());
  json.key("Dimensions").begin_array();
  for (const int power : quantity.dimensions) json.value(power);
  json.end_array().end_object();
}

template <typename Measure>
Status reply_with_measures(Call& call, std::vector<Measure> all) {
  WEIR_TRY(call.refuse_parameters({"query"}));
  const ListRequest request = WEIR_TRY(list_request(call));
  if (request.field != SearchField::kId && request.field != SearchField::kName) {
    return invalid("orderby: units and quantities are ordered by Id or Name");
  }
  const auto filter = WEIR_TRY(ListFilter<Measure>::parse(request.filter));
  std::vector<Measure> passed;
  for (Measure& measure : all) {
    if (WEIR_TRY(filter.matches(measure))) passed.push_back(std::move(measure));
  }
  std::ranges::sort(passed, {}, [](const Measure& measure) { return fold_case(measure.id); });
  if (request.descending) std::ranges::reverse(passed);

  const auto page = WEIR_TRY(call.page(passed));
  JsonWriter json = call.reply();
  json.begin_array();
  for (const Measure& measure : page) write_measure(json, measure);
  json.end_array();
  return {};
}

template <typename Measure>
Result<Measure> find_measure(const std::vector<Measure>& all, std::string_view id) {
  for (const Measure& measure : all) {
    if (same_name(measure.id, id)) return measure;
  }
  return error(Code::kNotFound, "there is no {} {}",
               std::is_same_v<Measure, Unit> ? "unit" : "quantity", quote(id));
}

template <typename Measure>
Status reply_with_measure(Call& call, const std::vector<Measure>& all) {
  JsonWriter json = call.reply();
  write_measure(json, WEIR_TRY(find_measure(all, call.arguments.back())));
  return {};
}

std::vector<Unit> every_unit() {
  std::vector<Unit> units;
  for (const Quantity& quantity : all_quantities()) {
    units.insert(units.end(), quantity.units.begin(), quantity.units.end());
  }
  return units;
}

Status list_units(Call& call) { return reply_with_measures(call, every_unit()); }
Status get_unit(Call& call) { return reply_with_measure(call, every_unit()); }
Status list_quantities(Call& call) { return reply_with_measures(call, all_quantities()); }
Status get_quantity(Call& call) { return reply_with_measure(call, all_quantities()); }

Status list_units_of_quantity(Call& call) {
  return reply_with_measures(call,
                             WEIR_TRY(find_measure(all_quantities(), call.arguments[0])).units);
}

Status get_unit_of_quantity(Call& call) {
  return reply_with_measure(call,
                            WEIR_TRY(find_measure(all_quantities(), call.arguments[0])).units);
}

}  // namespace

Routes unit_routes() {
  return {
      {"GET", "~/Units?filter&skip&count&orderby", list_units, "Lists the units of measure",
       "-> 200 object[]"},
      {"GET", "~/Units/{uomId}", get_unit, "Gets a unit of measure"},
      {"GET", "~/Quantities?filter&skip&count&orderby", list_quantities, "Lists the quantities",
       "-> 200 object[]"},
      {"GET", "~/Quantities/{quantityId}", get_quantity, "Gets a quantity"},
      {"GET", "~/Quantities/{quantityId}/Units?filter&skip&count&orderby", list_units_of_quantity,
       "Lists the units of a quantity", "-> 200 object[]"},
      {"GET", "~/Quantities/{quantityId}/Units/{uomId}", get_unit_of_quantity,
       "Gets a unit of a quantity"},
  };
}

}  // namespace weir::api
