#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "model/batch.h"
#include "model/layout.h"
#include "model/stream.h"

// What the Stream Reader hands on.
namespace weir::client {

struct RemoteType {
  explicit RemoteType(TypePtr type) : definition(std::move(type)), layout(*definition) {}

  TypePtr definition;
  Layout layout;
};
using RemoteTypePtr = std::shared_ptr<const RemoteType>;

// Immutable: a change to the definition makes a new one.
struct RemoteStream {
  Stream definition;
  RemoteTypePtr type;
  std::string tenant;
  std::string space;

  const std::string& id() const { return definition.id; }
  const Layout& layout() const { return type->layout; }
};

// One operation on one stream. The rows have the layout's full shape, for removals too. Events
// from history and last values are Updates.
struct RemoteChange {
  const RemoteStream* stream = nullptr;
  Operation operation = Operation::kUpdate;
  const Rows* rows = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;

  // A RemoveWindow is one removal of two rows.
  std::size_t rows_per_item() const { return operation == Operation::kRemoveWindow ? 2 : 1; }
};

// The streams that the changes point to live as long as the reader that gave them.
struct Changes {
  Changes() = default;
  Changes(Changes&&) = default;
  Changes& operator=(Changes&&) = default;

  std::vector<RemoteChange> list;  // In order within each stream.
  std::deque<Rows> blocks;
  std::size_t events = 0;
  // The poll stopped at its limit, and the next has more at once.
  bool has_more = false;
  std::vector<std::string> warnings;
};

}  // namespace weir::client
