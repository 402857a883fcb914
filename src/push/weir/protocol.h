#pragma once

#include <span>

#include "push/payload/payload.h"

// What one hub sends to another; docs/push-internals.md gives the bytes. Events travel as SDS JSON,
// so that the receiver checks them as it does anyone's.
namespace weir::push::forwarding {

// The sending namespace, by the id of its log, and what goes before each stream's id.
struct Site {
  std::uint64_t log_id = 0;
  std::string prefix;
};

std::string write_definitions(const Site& site, std::span<const store::StreamHandle> streams);
std::unique_ptr<Payload> make_change_writer(Site site);

// All or none. Those that came from this namespace in the first place are passed over.
Status accept_definitions(store::Namespace& space, const Principal& principal,
                          std::string_view body);

// `sender` names a run of messages whose record ids rise, so that repeats can be dropped; if it is
// empty, none are. kNotFound if a definition is missing, and kConflict if only some of the records
// are repeats.
Status accept_changes(store::Namespace& space, const Principal& principal, std::string_view sender,
                      std::string_view body);

}  // namespace weir::push::forwarding
