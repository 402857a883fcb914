#include "api/console/bundle.h"

#include <array>

// The assembler copies a file in, which takes no compiling however large the file is.
// NOLINTBEGIN(bugprone-macro-parentheses): a declared name takes none.
#define WEIR_EMBED(symbol, file)                                                   \
  asm(".pushsection .rodata\n" #symbol ": .incbin \"" WEIR_CONSOLE_FOLDER "/" file \
      "\"\n"                                                                       \
      ".byte 0\n.popsection");                                                     \
  extern "C" __attribute__((visibility("hidden"))) const char symbol[]
// NOLINTEND(bugprone-macro-parentheses)

WEIR_EMBED(weir_console_page, "index.html");
WEIR_EMBED(weir_console_script, "main.js");
WEIR_EMBED(weir_console_style, "main.css");
WEIR_EMBED(weir_console_icon, "icon.svg");

namespace weir::api {

std::span<const ConsoleFile> console_files() {
  static const std::array files{
      ConsoleFile{"index.html", "text/html; charset=utf-8", weir_console_page},
      ConsoleFile{"main.js", "text/javascript; charset=utf-8", weir_console_script},
      ConsoleFile{"main.css", "text/css; charset=utf-8", weir_console_style},
      ConsoleFile{"icon.svg", "image/svg+xml", weir_console_icon},
  };
  return files;
}

}  // namespace weir::api
