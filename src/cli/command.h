#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"

namespace CLI {
class App;
}

namespace weir::cli {

// One command of the program, as it is being declared. It keeps the command-line library, which is
// slow to compile, in one file.
class Command {
 public:
  // Declares the commands, parses the arguments, runs the one chosen, and returns the exit status.
  static int main(int argc, char** argv, const std::function<void(Command&)>& declare);

  // `example` is a whole command line.
  Command add(const std::string& name, const std::string& help, const std::string& example) const;

  // `name` is "--name VALUE" for an option, "--name" for a flag, or "VALUE" for a plain argument.
  // T is bool, std::int64_t, double, std::string, or an optional or vector of std::string.
  template <typename T>
  const Command& option(const std::string& name, T& target, const std::string& help) const;
  template <typename T>
  const Command& required(const std::string& name, T& target, const std::string& help) const;

  // Runs when this command is given without one of its own subcommands. A command without an
  // action needs one of them. A subcommand also takes its parent's options.
  void run(std::function<Status()> action) const;

  // Somewhere for the options to go, that lives as long as the action.
  template <typename Options>
  Options& keep() const {
    const auto options = std::make_shared<Options>();
    state_->kept.push_back(options);
    return *options;
  }

 private:
  struct State {
    std::vector<std::shared_ptr<void>> kept;
    Status outcome;
  };
  Command(CLI::App& app, State& state) : app_(&app), state_(&state) {}

  CLI::App* app_;
  State* state_;
};

}  // namespace weir::cli
