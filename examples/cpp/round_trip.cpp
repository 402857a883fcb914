// Writes a stream, finds it, reads it and follows it: round_trip URL CLIENT_ID, with the secret in
// WEIR_CLIENT_SECRET.

#include <weir/connection.h>

#include <cstdlib>
#include <iostream>

int main(int argc, char** argv) try {
  const char* secret = std::getenv("WEIR_CLIENT_SECRET");
  if (argc != 3 || secret == nullptr) throw std::runtime_error("usage: round_trip URL CLIENT_ID");
  weir::sdk::Connection hub({argv[1], argv[2], secret});
  const auto print = [](const char* step, const std::vector<weir::sdk::Entry>& entries) {
    for (const auto& entry : entries) {
      std::cout << step << ' ' << entry.timestamp << ' ' << entry.value << '\n';
    }
  };

  using std::chrono::hours;
  const auto noon = std::chrono::system_clock::from_time_t(1772366400);
  hub.create_stream("example.flow");
  hub.write("example.flow", {{noon, 1.5}, {noon + hours(1), 0}});
  for (const auto& stream : hub.search("example.*")) std::cout << "found " << stream.id << '\n';
  print("read", hub.read("example.flow", "2026-03-01", "2026-03-02"));

  weir::sdk::Follower follower = hub.follow("example.*");
  print("last", follower.poll().entries);
  hub.write("example.flow", {{noon, 2.5}});
  print("changed", follower.poll().entries);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return EXIT_FAILURE;
}
