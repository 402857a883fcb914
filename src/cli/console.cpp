#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/remote.h"

namespace weir::cli {
namespace {

Status print_sign_in_link(const Remote& remote) {
  const Json reply =
      WEIR_TRY(WEIR_TRY(remote.connect()).call_for_json("POST", "/weir/v1/sign-in/link"));
  fmt::print("{}\n", reply["link"].text());
  return reply.status();
}

}  // namespace

void add_console_command(const Command& weir) {
  const Command console = weir.add(
      "console", "Print a link that signs a browser in to the web console, once", "weir console");
  console.run([&remote = Remote::declare(console)] { return print_sign_in_link(remote); });
}

}  // namespace weir::cli
