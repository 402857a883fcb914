#pragma once

#include <memory>
#include <string>

#include "push/parcel.h"

namespace date {
class time_zone;  // NOLINT(readability-identifier-naming): the library's name.
}

namespace weir::push {

// The records of a parcel that a message may take.
struct Offer {
  const Parcel& parcel;
  std::size_t begin;
  std::size_t end;
  std::size_t bytes;
  // Whether fresher records have passed, or may pass, these.
  bool is_catch_up = false;
};

// Turns records into messages. For one thread at a time.
class Payload {
 public:
  virtual ~Payload() = default;

  // Writes one message into the empty `out`, and returns where its records end. It takes the first
  // record even if that does not fit.
  virtual std::size_t write(const Offer& offer, Buffer& out) = 0;
};

struct PayloadOptions {
  bool user_fields = false;
  bool quote_integers = false;
  const date::time_zone* zone = nullptr;  // Null for UTC.
  std::string message_source;
};

struct Format {
  std::string_view name;
  std::string_view content_type;
  // Null if the destination has to make it.
  std::unique_ptr<Payload> (*make)(const PayloadOptions&);
  // Whether the format can express a record. Null if it can express all.
  bool (*carries)(const RecordView&);
};

const std::vector<Format>& formats();

struct Punctuation {
  std::string_view open;
  std::string_view between;
  std::string_view close;
};
inline constexpr Punctuation kJsonArray{"[", ",", "]"};

// The body of most formats' `write`. `write_one` appends a record to `out`.
template <typename WriteOne>
std::size_t write_list(const Offer& offer, const Punctuation& marks, Buffer& out,
                       WriteOne write_one) {
  std::size_t next = offer.begin;
  for (; next < offer.end; ++next) {
    const std::size_t before = out.size();
    out.append(next == offer.begin ? marks.open : marks.between);
    write_one(offer.parcel[next]);
    if (next > offer.begin && out.size() + marks.close.size() > offer.bytes) {
      out.truncate(before);
      break;
    }
  }
  out.append(marks.close);
  return next;
}

}  // namespace weir::push
