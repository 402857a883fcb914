#pragma once

#include "push/payload/payload.h"

// docs/payloads.md describes each.
namespace weir::push {

Format typed_format();
Format scada_format();
Format line_format();
Format omf_format();
Format sparkplug_format();

// The zone of this IANA name, or null for UTC.
Result<const date::time_zone*> find_time_zone(const std::string& name);

}  // namespace weir::push
