#pragma once

#include <map>
#include <span>

#include "client/changes.h"

namespace weir::client {

// Turns the JSON events of many streams into rows, with one pass of the parser for each type.
// Members that are absent or null take their default, and times may also be spelled
// M/d/yyyy h:mm:ss AM.
class EventDecoder {
 public:
  // The texts must stay where they are until `finish`.
  void add(const RemoteStream& stream, Operation operation,
           std::span<const std::string_view> events);

  struct Unreadable {
    const RemoteStream* stream;
    std::string cause;
  };
  // Appends the changes in the order added, without the events that it returns.
  std::vector<Unreadable> finish(Changes& changes) &&;

 private:
  struct Block {
    Buffer json;
    Rows* rows = nullptr;
    bool is_parsed = false;
    std::size_t taken = 0;
  };
  struct Added {
    const RemoteStream* stream;
    Operation operation;
    std::span<const std::string_view> events;
    Block* block;
  };

  std::map<const RemoteType*, Block> blocks_;
  std::vector<Added> added_;
};

}  // namespace weir::client
