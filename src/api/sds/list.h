#pragma once

#include "api/call.h"
#include "model/filter.h"

namespace weir::api {

// The parameters of a list of types, streams or views.
struct ListRequest {
  enum class By { kText, kCreated, kModified };

  Search search;
  std::string filter;
  By by = By::kText;
  SearchField field = SearchField::kId;
  bool descending = false;
  std::size_t skip = 0;
  std::size_t count = 0;
};

Result<ListRequest> list_request(const Call& call, std::string_view usual_order = "id");

// Picks one page out of the matches, and holds little more than the pages up to that one.
// The request and the listings outlive it.
template <typename Stored>
class Pager {
 public:
  explicit Pager(const ListRequest& request)
      : request_(request), wanted_(request.skip + request.count) {}

  Status add(const store::Listing<Stored>& listing) {
    using Described = std::decay_t<decltype(std::declval<Stored>().described())>;
    const auto filter = WEIR_TRY(ListFilter<Described>::parse(request_.filter));
    Status failure;
    listing.for_each(request_.search, [&](const auto& handle, const SearchRow& row) {
      if (!request_.filter.empty()) {
        const Result<bool> passes = failure.ok() ? filter.matches(handle->described()) : failure;
        failure = passes.status();
        if (!passes.ok() || !*passes) return;
      }
      ++total_;
      const Hit hit{time_of(*handle), row.find(request_.field), row.find(SearchField::kId),
                    origins_, handle.get()};
      if (last_wanted_ && !comes_before(hit, *last_wanted_)) return;
      hits_.push_back(hit);
      if (hits_.size() > 2 * wanted_ + 1024) last_wanted_ = cut_to(wanted_);
    });
    ++origins_;
    return failure;
  }

  std::size_t total() const { return total_; }

  // `write(json, object, origin)` also gets the index of the listing that held the object.
  template <typename Write>
  Status reply(Call& call, Write write) {
    const auto order = [this](const Hit& a, const Hit& b) { return comes_before(a, b); };
    if (hits_.size() > wanted_) cut_to(wanted_);
    const auto first =
        hits_.begin() + static_cast<std::ptrdiff_t>(std::min(request_.skip, hits_.size()));
    std::nth_element(hits_.begin(), first, hits_.end(), order);
    std::sort(first, hits_.end(), order);

    call.exchange.set_header("Total-Count", std::to_string(total_));
    JsonWriter json = call.reply();
    json.begin_array();
    for (const Hit& hit : std::span(first, hits_.end())) {
      write(json, *hit.object, hit.origin);
      WEIR_TRY(call.exchange.flush_if_large());
    }
    json.end_array();
    return {};
  }

 private:
  struct Hit {
    Time time;
    std::string_view text;
    std::string_view id;
    std::size_t origin;
    const Stored* object;

    auto operator<=>(const Hit&) const = default;
  };

  Time time_of(const Stored& object) const {
    if (request_.by == ListRequest::By::kText) return {};
    if constexpr (requires { object.described().modified; }) {
      if (request_.by == ListRequest::By::kModified) return object.described().modified;
    }
    return object.described().created;
  }

  bool comes_before(const Hit& a, const Hit& b) const {
    return request_.descending ? b < a : a < b;
  }

  // Returns the first that was dropped.
  Hit cut_to(std::size_t size) {
    const auto end = hits_.begin() + static_cast<std::ptrdiff_t>(size);
    std::nth_element(hits_.begin(), end, hits_.end(),
                     [this](const Hit& a, const Hit& b) { return comes_before(a, b); });
    const Hit dropped = *end;
    hits_.resize(size);
    return dropped;
  }

  const ListRequest& request_;
  const std::size_t wanted_;
  std::vector<Hit> hits_;
  std::optional<Hit> last_wanted_;
  std::size_t total_ = 0;
  std::size_t origins_ = 0;
};

// Replies with one page of the call's namespace, by `write(json, definition)`.
template <typename Stored, typename Write>
Status reply_with_list(Call& call, store::Listing<Stored> (store::CatalogView::*list)() const,
                       Write write) {
  const ListRequest request = WEIR_TRY(list_request(call));
  const store::Listing<Stored> listing = (WEIR_TRY(call.space->catalog(call.principal)).*list)();
  Pager<Stored> pager(request);
  WEIR_TRY(pager.add(listing));
  return pager.reply(call, [&](JsonWriter& json, const Stored& object, std::size_t /*origin*/) {
    write(json, object.described());
  });
}

}  // namespace weir::api
