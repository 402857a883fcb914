#pragma once

#include "push/job_plan.h"
#include "push/ledger.h"
#include "push/roles.h"

namespace weir::push {

// Passes the events that differ enough from the last one passed for their stream, and every
// correction, removal and change of quality. For one thread at a time.
class Deadband {
 public:
  explicit Deadband(const TriggerPlan& plan) : plan_(plan) {}

  // Remembers the record, so each is asked about once, in order.
  bool passes(const RecordView& record);
  void note_sample(const RecordView& record);

  // What it remembers is kept in the ledger, and changes there together with the job's place.
  Status load(Ledger& ledger);
  Status save(Ledger::Draft& draft);

 private:
  // An event as far as it is compared. What is not a number is hashed.
  struct Reading {
    std::int64_t value = 0;
    std::uint64_t quality = 0;
    std::uint64_t status = 0;
  };
  struct Memory {
    Key newest;  // An event at or before this is a correction.
    Key passed_at;
    std::optional<Reading> passed;
    bool is_saved = true;
  };

  Reading read(const Roles& roles, const RecordView& record);
  bool differs(const Roles& roles, const Reading& before, const Reading& now) const;

  const TriggerPlan& plan_;
  RoleCache roles_;
  boost::unordered_flat_map<std::uint32_t, Memory> streams_;
  std::vector<std::uint32_t> unsaved_;
};

}  // namespace weir::push
