#pragma once

#include <string>
#include <vector>

#include "client/client.h"

// Which streams a user wants, and where they are.
namespace weir::client {

// A search as a person types it into a picker. Unless it has a wildcard, a field name, quotes or
// an operator, it must equal a whole field, so that "Pump 1" is not "Pump OR 1".
std::string picker_query(std::string_view text);

struct Resource {
  std::string id;
  // Where these are empty, the account says.
  std::string tenant;
  std::string space;
};

// [{"id":"a"},{"id":"b","namespace":"n","tenant":"t"}]
Result<std::vector<Resource>> parse_resources(std::string_view text);

struct Selection {
  std::vector<std::string> searches;  // As typed.
  std::vector<Resource> resources;

  bool empty() const { return searches.empty() && resources.empty(); }
};

// The part of a selection that lies in one namespace.
struct SelectionPart {
  Account account;
  std::vector<std::string> queries;
  std::vector<std::string> ids;
};

// The account's namespace may be several, with commas between them. With a community, its
// streams are looked up wherever they are.
Result<std::vector<SelectionPart>> locate(const Account& account, const Selection& selection,
                                          const std::stop_token& stop);

// Calls `visit` for each item of the list at `path`, which ends in ? or &.
Status for_each_listed(Client& client, const std::string& path, const std::stop_token& stop,
                       const std::function<void(const Json&)>& visit);

}  // namespace weir::client
