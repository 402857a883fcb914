#include "table/table_plan.h"

#include "base/csv.h"
#include "base/limits.h"
#include "base/text.h"
#include "model/id.h"
#include "table/row_filter.h"

namespace weir::table {
namespace {

constexpr std::string_view kAutomaticTime = "automatic";

std::string given_text(const Settings& settings, std::string_view key) {
  return settings.find<std::string>(key).value_or("");
}

Status add_plan_column(TablePlan& plan, ColumnSpec column, const Settings& settings,
                       std::string_view key) {
  if (plan.find_column(column.name) || same_name(column.name, kUpdateAgeColumn))
    return settings.blame(key, fmt::format("another column is called {} too", quote(column.name)));
  plan.columns.push_back(std::move(column));
  return {};
}

Status plan_columns(TablePlan& plan, const std::vector<Settings>& columns) {
  if (columns.size() > kMostColumns)
    return plan.settings.blame("column", fmt::format("there are at most {}", kMostColumns));
  const auto parser = WEIR_TRY(plan.format->make_parser(plan.settings));
  for (const Settings& given : columns) {
    if (!given.get<bool>("enabled")) continue;
    ColumnSpec column = WEIR_TRY(read_column(given, plan.format->usual_time_format));
    const Status path = column.topic_level ? Status() : parser->add_column(0, column.path);
    if (!path.ok()) return given.blame("path", path.message());
    if (!column.filter.empty()) {
      const auto preset = plan.parameters.find(column.filter);
      if (preset == plan.parameters.end())
        return given.blame("filter", "the table has no parameter " + quote(column.filter));
      WEIR_TRY(given.check("filter", read_parameter(column, preset->second)));
    }
    WEIR_TRY(add_plan_column(plan, std::move(column), given, "name"));
  }
  if (!plan.columns.empty()) return {};
  return plan.settings.blame("column", "a table needs one; `weir tables infer` works them out");
}

Result<std::size_t> column_for_key(const TablePlan& plan, std::string_view key,
                                   std::string_view name, bool must_be_time = false) {
  const auto found = plan.find_column(name);
  if (!found) return plan.settings.blame(key, "no enabled column is called " + quote(name));
  if (!must_be_time || plan.columns[*found].type == ColumnType::kTime) return *found;
  return plan.settings.blame(key, fmt::format("column {} is not of type time", quote(name)));
}

Status add_arrival_column(TablePlan& plan, std::string_view name, std::string_view key) {
  if (const Status valid = check_id(name); !valid.ok())
    return plan.settings.blame(key, valid.message());
  plan.arrival = plan.columns.size();
  return add_plan_column(plan, {std::string(name), ColumnType::kTime}, plan.settings, key);
}

Status plan_time(TablePlan& plan) {
  const Settings& table = plan.settings;
  const std::string time_id = given_text(table, "time_id");
  if (same_word(time_id, kAutomaticTime)) {
    WEIR_TRY(add_arrival_column(plan, table.text("time_id_name"), "time_id_name"));
    plan.time_id = plan.arrival;
  } else if (!time_id.empty()) {
    plan.time_id = plan.own_time = WEIR_TRY(column_for_key(plan, "time_id", time_id, true));
  }
  plan.barring = table.find<Ticks>("barring").value_or(Ticks());
  plan.window = table.find<Ticks>("window").value_or(Ticks());
  plan.max_ahead = table.find<Ticks>("max_ahead")
                       .value_or(std::min<Ticks>(plan.window / 2, std::chrono::minutes(1)));
  if (!plan.time_id && plan.barring + plan.window != Ticks::zero())
    return table.blame(plan.window != Ticks::zero() ? "window" : "barring", "needs a time_id");
  if (!table.get<bool>("last_update")) return {};
  if (plan.time_id) return table.blame("last_update", "is only for a table without a time_id");
  return add_arrival_column(plan, kUpdateTimeColumn, "last_update");
}

Status plan_ids(TablePlan& plan, const std::vector<std::string>& usual) {
  const Settings& table = plan.settings;
  for (const std::string& name :
       table.find<std::vector<std::string>>("id_column").value_or(usual)) {
    const std::size_t column = WEIR_TRY(column_for_key(plan, "id_column", name));
    if (column == plan.time_id || column == plan.arrival ||
        std::ranges::count(plan.ids, column) > 0)
      return table.blame("id_column", quote(name) + " is in the key twice, or is automatic");
    plan.ids.push_back(column);
  }
  if (plan.ids.size() + (plan.time_id ? 1 : 0) <= limits::kKeyProperties) return {};
  return table.blame("id_column", fmt::format("a key has at most {} columns, the time_id included",
                                              limits::kKeyProperties));
}

Status plan_streams(TablePlan& plan) {
  const Settings& table = plan.settings;
  plan.stream_prefix = table.find<std::string>("stream_prefix");
  if (plan.stream_prefix) {
    constexpr std::size_t kLongestPrefix = 100;
    if (plan.ids.empty()) return table.blame("stream_prefix", "needs an id_column");
    if (!check_id(*plan.stream_prefix + "x").ok() || plan.stream_prefix->size() > kLongestPrefix)
      return table.blame("stream_prefix", "has at most 100 bytes, and no slash");
  }
  const std::string time = given_text(table, "stream_time");
  if (time.empty()) return {};
  const std::size_t column = WEIR_TRY(column_for_key(plan, "stream_time", time, true));
  if (!plan.stream_prefix) return table.blame("stream_time", "needs a stream_prefix");
  if (plan.time_id && plan.time_id != column)
    return table.blame("stream_time", "with a time_id, the streams take that");
  if (column != plan.arrival) plan.own_time = column;
  return {};
}

const SubscriptionKind& kind_of(const Settings& subscription) {
  return *std::ranges::find(subscription_kinds(), subscription.text("type"),
                            &SubscriptionKind::name);
}

}  // namespace

const SettingList& table_settings() {
  using Kind = Setting::Kind;
  static const SettingList settings = [] {
    Setting format{.name = "format", .preset = "json", .help = "It adds the keys below."};
    for (const Format& each : formats()) format.choices.push_back(each.name);
    return SettingList{
        format,
        {.name = "encoding", .help = "Of messages that are not UTF-8, such as `windows-1252`."},
        {.name = "decimal_separator",
         .preset = ".",
         .help = "Of numbers that come as text. JSON's own numbers and FIX always have a dot.",
         .choices = {".", ","}},
        {.name = "column_file",
         .help = "Columns that were saved as XML, to go before any others. Only in the file."},
        {.name = "id_column",
         .kind = Kind::kTextList,
         .help = "One or several. A new id inserts a row, and a known one updates it."},
        {.name = "time_id",
         .help = "A time column, or `automatic` for the time of arrival. It joins the key."},
        {.name = "time_id_name", .preset = "Time", .help = "The automatic column's name."},
        {.name = "barring",
         .kind = Kind::kDuration,
         .help = "Rounds the Time Id down to a multiple of this, counted from 1970 in UTC."},
        {.name = "window",
         .kind = Kind::kDuration,
         .help = "Rows that are more than this older than the newest Time Id drop out."},
        {"max_ahead",
         Kind::kDuration,
         {},
         "A Time Id that is further ahead of the clock does not push the other rows out. The "
         "default is half the window, and at most a minute."},
        {"last_update", Kind::kBoolean, "false",
         "Adds the columns `_LastUpdateTime` and `_LastUpdateAge`."},
        {.name = "realtime_limit",
         .kind = Kind::kDuration,
         .preset = "1s",
         .help = "How often viewers get changes. Every message is applied.",
         .least = 10,
         .most = 3'600'000},
        {.name = "max_rows",
         .kind = Kind::kInteger,
         .preset = "2000000",
         .help = "Rows are held in memory.",
         .least = 1,
         .most = 50'000'000},
        {.name = "when_full",
         .preset = "refuse",
         .help = "Whether a message with new rows waits at its broker, or the oldest rows go.",
         .choices = {"refuse", "evict"}},
        {.name = "parameters",
         .kind = Kind::kTextMap,
         .help = "Defaults for the columns' filters. Bars separate several values, and an empty "
                 "one filters nothing."},
        {.name = "stream_prefix",
         .help = "Also writes each row to a stream called this plus the row's id."},
        {.name = "stream_time",
         .help = "The time column for those streams. The default is the Time Id, or else the "
                 "time of arrival."},
    };
  }();
  return settings;
}

std::optional<std::size_t> TablePlan::find_column(std::string_view column_name) const {
  const auto found = std::ranges::find_if(
      columns, [&](const ColumnSpec& column) { return same_name(column.name, column_name); });
  return found == columns.end() ? std::nullopt : std::optional(found - columns.begin());
}

Result<TablePlan> plan_intake(const TableSettings& given) {
  const Settings& table = given.table;
  TablePlan plan{.name = table.text("name"), .settings = table};
  plan.format = &*std::ranges::find(formats(), table.text("format"), &Format::name);
  plan.decimal_mark = table.text("decimal_separator")[0];
  plan.realtime_limit = table.get<Ticks>("realtime_limit");
  if (table.has("encoding")) WEIR_TRY(table.check("encoding", to_utf8("", table.text("encoding"))));
  if (given.subscription) {
    plan.subscription =
        WEIR_TRY(kind_of(*given.subscription).plan({table, *given.subscription, given.folder}));
  }
  return plan;
}

Result<TablePlan> plan_table(const TableSettings& given) {
  const Settings& table = given.table;
  TablePlan plan = WEIR_TRY(plan_intake(given));
  plan.max_rows = table.get<std::int64_t>("max_rows");
  plan.evicts = table.text("when_full") == "evict";
  plan.parameters = table.find<TextMap>("parameters").value_or(TextMap());

  std::vector<Settings> columns = given.columns;
  std::vector<std::string> usual_ids;
  if (columns.empty() && given.subscription) {
    for (const Cells& usual : kind_of(*given.subscription).usual_columns) {
      WEIR_TRY(columns.emplace_back("", "").read(column_settings(), usual));
      if (usual_ids.empty()) usual_ids.push_back(usual.at("name"));
    }
  }
  WEIR_TRY(plan_columns(plan, columns));
  WEIR_TRY(plan_time(plan));
  WEIR_TRY(plan_ids(plan, usual_ids));
  WEIR_TRY(plan_streams(plan));
  return plan;
}

}  // namespace weir::table
