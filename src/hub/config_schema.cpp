#include "hub/config_schema.h"

#include <array>

#include "base/text.h"
#include "hub/history_config.h"
#include "hub/job_config.h"
#include "hub/server_config.h"
#include "hub/source_config.h"
#include "hub/table_config.h"

namespace weir::hub {
namespace {

using Kind = Setting::Kind;

constexpr std::string_view kIntroduction = R"(# Configuration

`weir serve --config FILE` reads a TOML file, and `weir check --config FILE` validates one. Every
table is optional. Weir never rewrites the file. A change to a source, job or table takes effect at a
[reload](reload.md), and any other at the next start.

- A duration is text such as `"250ms"`, `"10s"`, `"5m"`, `"24h"`, `"7d"` or `"1h30m"`.
- A size is text such as `"500MB"` or `"10GiB"`.
- `${NAME}` in any text is replaced by that environment variable. `$${` gives `${`.

`weir settings` prints this page from the program's own declarations.
)";

std::string describe_kind(const Setting& setting) {
  if (!setting.choices.empty()) return "`" + join(setting.choices, "`, `") + "`";
  if (setting.kind == Kind::kInteger) return fmt::format("{} to {}", setting.least, setting.most);
  constexpr std::array kNames{"text",          "Boolean",         "",
                              "number",        "duration",        "size",
                              "list of texts", "list of numbers", "names and values"};
  return kNames.at(static_cast<std::size_t>(setting.kind));
}

std::string table_of(const SettingList& settings) {
  if (settings.empty()) return "";
  std::string table = "\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
  for (const Setting& setting : settings) {
    const std::string preset = setting.required ? "required"
                               : setting.preset ? fmt::format("`{}`", *setting.preset)
                                                : "";
    table += fmt::format("| `{}` | {} | {} | {} |\n", setting.name, describe_kind(setting), preset,
                         setting.help);
  }
  return table;
}

}  // namespace

const SettingList& store_settings() {
  static const SettingList settings{
      {"min_free", Kind::kSize, "64MB",
       "Below this much free disk, events are refused. The status warns at eight times this."},
  };
  return settings;
}

const SettingList& feed_settings() {
  static const SettingList settings{
      {"retention",
       Kind::kDuration,
       "24h",
       "How long changes are kept for signups, and so how long a bookmark lasts.",
       false,
       {},
       1'000},
      {"max_size", Kind::kSize, "10GB",
       "Past this much log in a namespace, older changes go early. The newest hour never does."},
      {"signup_idle",
       Kind::kDuration,
       "24h",
       "A signup that is not used for this long expires.",
       false,
       {},
       1'000},
  };
  return settings;
}

const SettingList& placement_settings() {
  static const SettingList settings{
      {.name = "name",
       .help = "Unique among its kind. Its saved state is kept under this name.",
       .required = true},
      {.name = "tenant", .preset = kDefaultTenant, .help = "Created if it is missing."},
      {.name = "namespace", .preset = kDefaultNamespace, .help = "Created if it is missing."},
  };
  return settings;
}

std::string reference_section(std::string_view heading, const SettingList& settings) {
  return fmt::format("\n## `{}`\n{}", heading, table_of(settings));
}

std::string reference_variant(std::string_view type, std::string_view help,
                              const SettingList& settings, std::string_view key) {
  return fmt::format("\n### `{} = \"{}\"`\n\n{}\n{}", key, type, help, table_of(settings));
}

std::string reference_page() {
  std::string page(kIntroduction);
  page += reference_section("[server]", server_settings());
  page += reference_section("[store]", store_settings());
  page += reference_section("[feed]", feed_settings());
  return page + history_reference() + source_reference() + job_reference() + table_reference();
}

}  // namespace weir::hub
