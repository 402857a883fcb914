#pragma once

#include "push/destination.h"

namespace weir::hub {

// What was given for a job, in the form of Settings::cells.
struct JobDefinition {
  Cells job;
  Cells destination;  // With the keys of its connection.

  static const SettingList& job_keys();
  static SettingList destination_keys(const push::DestinationKind& kind);

  const std::string& name() const { return job.at("name"); }
  // The one that the destination's `type` names.
  Result<const push::DestinationKind*> kind() const;

  // The stored form, secrets included.
  std::string to_json() const;
  static Result<JobDefinition> from_json(std::string_view text);
};

}  // namespace weir::hub
