#pragma once

#include "hub/source_set.h"

namespace weir::hub {

struct ImportOptions {
  std::string source;  // For rows that name none.
  // Removes the tags that the sheet lacks, from the sources that it names.
  bool removes_missing = false;
};

struct ImportReport {
  struct Difference {
    std::string column;
    std::string before;
    std::string after;
  };
  struct Tag {
    std::size_t row = 0;  // Zero for one that is removed.
    std::string source;
    std::string name;
    std::vector<Difference> differences;
  };
  struct Mistake {
    std::size_t row = 0;
    std::string column;
    std::string message;  // Names both.
  };

  std::vector<Tag> added;
  std::vector<Tag> changed;
  std::vector<Tag> removed;
  std::size_t unchanged = 0;
  std::vector<Mistake> mistakes;  // The first thousand.
};

// Changes `view.current` as the sheet says, unless the report has mistakes. Fails only if the sheet
// as a whole cannot be read.
Result<ImportReport> import_tags(SourceSet::View& view, std::string_view sheet,
                                 const ImportOptions& options);

}  // namespace weir::hub
