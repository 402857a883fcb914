#include "cli/commands.h"
#include "cli/stream_choice.h"

namespace weir::cli {
namespace {

Status list_signups(client::Client& hub, bool as_json) {
  print_items(WEIR_TRY(fetch_all(hub, "~/signups", 1'000, "signups")), as_json,
              {"ID", "STATE", "OWNER", "CREATED", "NAME", "QUERY"}, [](const Json& signup) {
                return TextCells{signup["id"].text(),
                                 signup["signupState"].text(),
                                 signup["owner"]["objectId"].text(),
                                 signup["createdDate"].text(),
                                 signup["name"].text(),
                                 signup["query"].text()};
              });
  return {};
}

}  // namespace

void add_signups_command(const Command& weir) {
  const HubCommand signups(weir, "signups", "List, create and delete signups",
                           "weir signups --json");
  signups.run(list_signups);
  signups.add("list", "List the signups", "weir signups list").run(list_signups);

  const HubCommand create = signups.add("create", "Sign up, and print the first bookmark",
                                        "weir signups create 'pump*' --name pumps");
  const StreamChoice& choice = StreamChoice::declare(create);
  auto& name = create->keep<std::string>();
  create->option("--name NAME", name, "What the signup is for");
  create.run([&](client::Client& hub, bool as_json) {
    return print_outcome(choice.sign_up(hub, name), as_json, [](const Json& signup) {
      return fmt::format("Signup:   {}\nBookmark: {}", signup["id"].text(),
                         signup["bookmark"].text());
    });
  });

  auto& id = signups->keep<std::string>();
  const HubCommand resources =
      signups.add("streams", "List a signup's streams", "weir signups streams 0f6d3c1e-...");
  resources->required("ID", id, "The signup");
  resources.run([&](client::Client& hub, bool as_json) -> Status {
    const auto items = WEIR_TRY(fetch_all(
        hub, "~/signups/" + link::percent_encode(id) + "/resources", 10'000, "resources"));
    print_items(items, as_json, {"ID", "ACCESSIBLE"}, [](const Json& item) {
      return TextCells{item["resourceId"].text(), item["isAccessible"].boolean() ? "yes" : "no"};
    });
    return {};
  });

  const HubCommand remove =
      signups.add("delete", "Delete a signup", "weir signups delete 0f6d3c1e-...");
  remove->required("ID", id, "The signup");
  remove.run([&](client::Client& hub, bool as_json) {
    return print_outcome(hub.call_for_json("DELETE", "~/signups/" + link::percent_encode(id)),
                         as_json, "Deleted");
  });
}

}  // namespace weir::cli
