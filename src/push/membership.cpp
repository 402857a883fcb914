#include "push/membership.h"

#include "base/bytes.h"
#include "base/text.h"
#include "model/table_stream.h"
#include "model/tag.h"

namespace weir::push {

Status Membership::select(std::string text) {
  query = WEIR_TRY(Search::parse(text, Search::BareTerms::kIdOnly));
  query_text = std::move(text);
  return {};
}

void Membership::drop_query() {
  query.reset();
  query_text.clear();
  is_default = false;
}

bool Membership::matches(const Stream& stream) const {
  const bool needs_listing = stream.id.starts_with(kStatusTagPrefix) || is_table(stream);
  if (query && !needs_listing && query->matches(stream)) return true;
  return std::ranges::any_of(tag::jobs_of(stream),
                             [&](std::string_view name) { return same_name(name, job); });
}

bool Membership::includes(const Stream& stream) const {
  return matches(stream) || std::ranges::any_of(listed, [&](const std::string& id) {
           return same_name(id, stream.id);
         });
}

std::string Membership::encode() const {
  Buffer out;
  put_text(out, query_text);
  put_varint(out, is_default ? 1 : 0);
  put_varint(out, listed.size());
  for (const std::string& id : listed) put_text(out, id);
  return out.str();
}

Result<Membership> Membership::decode(std::string job, std::string_view stored) {
  ByteReader reader(stored);
  Membership members{std::move(job)};
  const std::string_view text = reader.text();
  members.is_default = reader.varint() != 0;
  members.listed.resize(reader.count());
  for (std::string& id : members.listed) id = reader.text();
  if (!reader.ok()) return Status(Code::kDamaged, "its saved selection is malformed");
  if (!text.empty()) WEIR_TRY(members.select(std::string(text)));
  return members;
}

}  // namespace weir::push
