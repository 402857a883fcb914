#include "access/records.h"

#include "base/bytes.h"
#include "base/text.h"

namespace weir::access {
namespace {

// The stored form of each record is these members in order.
auto stored_members(Secret& s) {
  return std::tie(s.number, s.description, s.expires, s.salt, s.digest, s.token_key);
}
auto stored_members(Client& c) {
  return std::tie(c.id, c.tenant, c.name, c.roles, c.enabled, c.hub_wide, c.deleted,
                  c.token_lifetime, c.secrets_made, c.secrets);
}
auto stored_members(Role& r) { return std::tie(r.id, r.tenant, r.name, r.description); }
auto stored_members(Community& c) {
  return std::tie(c.id, c.name, c.description, c.member_role, c.created, c.tenants);
}

struct Encoder {
  void operator()(std::string& text) { put_text(out, text); }
  void operator()(std::integral auto& number) { put_varint(out, number); }
  void operator()(Time& time) { put_signed(out, ticks_of(time)); }
  void operator()(std::chrono::seconds& span) { put_signed(out, span.count()); }
  template <typename Item>
  void operator()(std::vector<Item>& items) {
    put_varint(out, items.size());
    for (Item& item : items) (*this)(item);
  }
  void operator()(auto& record) {
    std::apply([this](auto&... member) { ((*this)(member), ...); }, stored_members(record));
  }

  Buffer out;
};

struct Decoder {
  void operator()(std::string& text) { text = reader.text(); }
  void operator()(std::integral auto& number) { number = reader.varint(); }
  void operator()(Time& time) { time = time_at(reader.signed_varint()); }
  void operator()(std::chrono::seconds& span) {
    span = std::chrono::seconds(reader.signed_varint());
  }
  template <typename Item>
  void operator()(std::vector<Item>& items) {
    items.resize(reader.count());
    for (Item& item : items) (*this)(item);
  }
  void operator()(auto& record) {
    std::apply([this](auto&... member) { ((*this)(member), ...); }, stored_members(record));
  }

  ByteReader reader;
};

template <typename Record>
Record decode_record(std::string_view stored) {
  Record record;
  Decoder{ByteReader(stored)}(record);
  return record;
}

template <typename Record>
std::string record_key(std::string_view id) {
  return std::string(Record::kPrefix) + fold_case(id);
}

}  // namespace

bool Community::includes(std::string_view tenant) const {
  return std::ranges::any_of(tenants,
                             [&](const std::string& each) { return same_name(each, tenant); });
}

template <typename Record>
std::optional<Record> Records<Record>::find(std::string_view id) const {
  const auto stored = system_->get(record_key<Record>(id));
  return stored ? std::optional(decode_record<Record>(*stored)) : std::nullopt;
}

template <typename Record>
std::vector<Record> Records<Record>::all() const {
  std::vector<Record> records;
  for (const auto& [id, stored] : system_->under(Record::kPrefix))
    records.push_back(decode_record<Record>(stored));
  return records;
}

template <typename Record>
Status Records<Record>::put(const Record& record) const {
  Record copy = record;
  Encoder encoder;
  encoder(copy);
  return system_->commit({{record_key<Record>(record.id), encoder.out.str()}});
}

template <typename Record>
Status Records<Record>::erase(std::string_view id) const {
  return system_->commit({{record_key<Record>(id)}});
}

template class Records<Client>;
template class Records<Role>;
template class Records<Community>;

}  // namespace weir::access
