#pragma once

#include <span>

#include "push/payload/payload.h"

// OMF 1.2 definitions. Data messages are written by `omf_format`.
namespace weir::push {

// A type message with the type, after those that it refers to.
std::string omf_type_message(const store::StoredType& type);
std::string omf_container_message(std::span<const store::StreamHandle> streams);

}  // namespace weir::push
