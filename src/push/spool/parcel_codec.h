#pragma once

#include "push/parcel.h"

// The stored form of a parcel, which docs/push-internals.md describes. It names its streams and
// their types, so it can still be sent once they have been deleted.
namespace weir::push {

std::string encode_parcel(const Parcel& parcel);

// Appends the stored records, from number `skip` on, to `parcel`. A stream that still exists gets
// its present definition. Takes views of the catalog.
Status decode_parcel(std::string_view stored, std::size_t skip, const store::Namespace& space,
                     Parcel& parcel);

}  // namespace weir::push
