#pragma once

#include "model/search.h"
#include "model/search_texts.h"
#include "store/catalog/definitions.h"

namespace weir::store {

// Some objects of one kind, laid out for searching.
template <typename Stored>
struct Shelf {
  void add(std::shared_ptr<const Stored> object) {
    texts.add(object->described());
    if (!objects.empty() && objects[0]->access != object->access) shares_access = false;
    objects.push_back(std::move(object));
  }

  SearchTexts texts;
  std::vector<std::shared_ptr<const Stored>> objects;
  bool shares_access = true;  // Then one check of rights does for all, without touching each.
};

template <typename Stored>
using Shelves = std::vector<std::shared_ptr<const Shelf<Stored>>>;

// The objects of one kind that a principal may read, as they were at one moment. It holds no lock,
// so a slow search delays no write.
template <typename Stored>
class Listing {
 public:
  using Handle = std::shared_ptr<const Stored>;

  Listing(Shelves<Stored> shelves, Permits permits)
      : shelves_(std::move(shelves)), permits_(std::move(permits)) {}

  // Calls `visit(handle, search_row)` for each match. Both stay valid as long as the listing.
  // Streams come in order of number, which is the order in which history reads fastest.
  template <typename Visit>
  void for_each(const Search& search, Visit visit) const {
    for (const auto& shelf : shelves_) {
      if (shelf->objects.empty() || (shelf->shares_access && !may_read(shelf->objects[0])))
        continue;
      const std::vector<char> found = search.matches(shelf->texts);
      for (std::size_t row = 0; row < found.size(); ++row) {
        if (found[row] != 0 && (shelf->shares_access || may_read(shelf->objects[row]))) {
          visit(shelf->objects[row], shelf->texts.row(row));
        }
      }
    }
  }

  std::vector<Handle> search(const Search& search) const {
    std::vector<Handle> found;
    for_each(search,
             [&](const Handle& handle, const SearchRow& /*row*/) { found.push_back(handle); });
    return found;
  }

 private:
  bool may_read(const Handle& handle) const {
    return permits_.allow(Permission::kRead, handle->access);
  }

  Shelves<Stored> shelves_;
  Permits permits_;
};

}  // namespace weir::store
