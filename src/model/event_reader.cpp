#include "model/event_reader.h"

#include "model/batch.h"
#include "model/event_parser.h"
#include "model/tick_collisions.h"

namespace weir {

Status read_events(std::string_view json, const Layout& layout, Rows& rows) {
  JsonArrayBody body(json);
  EventParser parser;
  const std::size_t first_row = rows.size();
  ondemand::array events = WEIR_TRY(body.open("events"));
  for (auto event : events) {
    const std::size_t number = rows.size() - first_row + 1;
    const Status status = event.error() ? not_json(event.error())
                                        : parser.read_event(event.value_unsafe(), layout, rows);
    if (!status.ok()) return status.with_context(fmt::format("event {}", number));
    WEIR_TRY(check_batch_size(rows.bytes()));
  }
  WEIR_TRY(body.check_end());

  const auto collision = find_tick_collision(parser.below_ticks(), [&](std::size_t index) {
    return std::pair(0U, rows.key(first_row + index));
  });
  if (!collision) return {};
  return invalid("events {} and {} {}", collision->first + 1, collision->second + 1,
                 kTickCollisionMessage);
}

}  // namespace weir
