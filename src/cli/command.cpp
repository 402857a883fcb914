#include "cli/command.h"

#include <CLI/CLI.hpp>

namespace weir::cli {
namespace {

template <typename T>
CLI::Option* declare_option(CLI::App& app, const std::string& name, T& target,
                            const std::string& help) {
  if constexpr (std::is_same_v<T, bool>) {
    return app.add_flag(name, target, help);
  } else {
    const std::size_t space = name.find(' ');
    CLI::Option* option = app.add_option(name.substr(0, space), target, help);
    if (space == name.npos) return option->type_name("");
    return option->type_name(name.substr(space + 1))->allow_extra_args(false);
  }
}

}  // namespace

int Command::main(int argc, char** argv, const std::function<void(Command&)>& declare) {
  CLI::App app("Weir collects plant data, keeps it, and hands every change on.", "weir");
  app.set_version_flag("--version", "weir " WEIR_VERSION);
  app.require_subcommand(1);
  State state;
  Command root(app, state);
  declare(root);
  CLI11_PARSE(app, argc, argv);
  if (!state.outcome.ok()) fmt::print(stderr, "weir: {}\n", state.outcome.message());
  return state.outcome.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}

Command Command::add(const std::string& name, const std::string& help,
                     const std::string& example) const {
  CLI::App* child = app_->add_subcommand(name, help)->footer("Example: " + example);
  child->require_subcommand(1)->fallthrough(app_->get_parent() != nullptr);
  return {*child, *state_};
}

void Command::run(std::function<Status()> action) const {
  app_->require_subcommand(0, 1);
  app_->callback([app = app_, state = state_, action = std::move(action)] {
    if (app->get_subcommands().empty()) state->outcome = action();
  });
}

template <typename T>
const Command& Command::option(const std::string& name, T& target, const std::string& help) const {
  declare_option(*app_, name, target, help);
  return *this;
}

template <typename T>
const Command& Command::required(const std::string& name, T& target,
                                 const std::string& help) const {
  declare_option(*app_, name, target, help)->required();
  return *this;
}

using Text = const std::string&;
template const Command& Command::option(Text, bool&, Text) const;
template const Command& Command::option(Text, std::int64_t&, Text) const;
template const Command& Command::option(Text, double&, Text) const;
template const Command& Command::option(Text, std::string&, Text) const;
template const Command& Command::option(Text, std::optional<std::string>&, Text) const;
template const Command& Command::option(Text, std::vector<std::string>&, Text) const;
template const Command& Command::required(Text, std::string&, Text) const;
template const Command& Command::required(Text, std::vector<std::string>&, Text) const;

}  // namespace weir::cli
