#pragma once

#include "api/call.h"

namespace weir::api {

// Applies RFC 6902 operations to a JSON document, all or none. Names in paths match in any letter
// case. A failed `test` is kUnmet.
Result<Json> apply_patch(std::string_view document, const Json& patch);

// Sets the ETag header for a document.
void tag_reply(Call& call, std::string_view document);
// kUnmet if the request has an If-Match header for another version of the document.
Status check_if_match(const Call& call, std::string_view document);

}  // namespace weir::api
