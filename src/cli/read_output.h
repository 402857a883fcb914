#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "client/entry.h"
#include "client/raw_json.h"

namespace weir::cli {

// Prints the polls of `weir read`. Each call returns once its text has left the program.
class ReadOutput {
 public:
  enum class Format { kJson, kJsonLines, kCsv };

  // With `names_places`, entries also say which tenant and namespace they are from.
  ReadOutput(Format format, std::string target, bool names_places);

  // `message` is the one that triggered the poll.
  Status print(const client::Changes& changes, std::span<const client::RawMember> message);
  Status print_failure(const Status& failure, std::span<const client::RawMember> message);
  // As a resource file, whatever the format.
  Status print_streams(std::span<const client::RemoteStream* const> streams);

 private:
  // What is the same in all entries of a stream.
  struct Template {
    client::EntryForm form;
    std::string identity;  // JSON members, or CSV cells.
    std::string head;      // Up to the Timestamp.
    std::string middle;    // From there to the Value.
  };

  const Template& template_of(const client::RemoteStream& stream);
  void begin_message(std::span<const client::RawMember> message);
  Status print_message(const client::Changes& changes, std::span<const client::RawMember> message);
  Status print_lines(const client::Changes& changes);
  void write_entry(const client::RemoteChange& change, const Template& parts, std::size_t row);
  void write_removal(Buffer& out, const client::RemoteChange& change, std::size_t row);
  void write_csv_row(const client::RemoteChange& change, const Template& parts, std::size_t row);
  Status flush(std::size_t least = 0);

  Format format_;
  std::string target_;
  bool names_places_;
  boost::unordered_flat_map<const client::RemoteStream*, Template> templates_;
  EventWriter events_;
  Buffer out_;
  Buffer cell_;
};

}  // namespace weir::cli
