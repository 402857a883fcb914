#pragma once

#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

// Writes, reads, searches and follows streams in Weir, AVEVA CONNECT or Edge Data Store. Tokens are
// renewed, and 408, 429 and 5xx are retried. Each object is for one thread at a time.
namespace weir::sdk {

// Every failure is thrown as this.
class Error : public std::runtime_error {
 public:
  Error(const std::string& message, bool temporary)
      : std::runtime_error(message), is_temporary(temporary) {}

  bool is_temporary;  // Trying again later may work.
};

struct Login {
  std::string url = "http://127.0.0.1:5590";
  std::string client_id;
  std::string client_secret;
  std::string tenant = "default";
  std::string space = "default";  // The namespace.
  std::string community;
  std::string ca_file;
};

struct StreamInfo {
  std::string id;
  std::string name;
  std::string description;
  std::string type_id;
};

struct Sample {
  std::chrono::system_clock::time_point time;
  double value = 0;
};

// An event, or a removal.
struct Entry {
  std::string id;
  std::string operation;  // Insert, Update, Replace, Remove or RemoveWindow.
  std::string timestamp;  // The key, as an index.
  std::string end;        // Of a removal: its last key.
  // As JSON: the property called Value, or the only one beside the key, or an object of all those.
  std::string value;
  std::string quality;  // Empty if it is good.
};

struct Poll {
  std::vector<Entry> entries;
  std::vector<std::string> warnings;
};

// Gives the last values of its streams, and after that their changes.
class Follower {
 public:
  Follower(Follower&&) noexcept;
  // Deletes the signup, unless `state` has been taken.
  ~Follower();

  // After a failure, the next call carries on from the same place.
  Poll poll();
  // Save it once the polls so far have been handled, and pass it to `follow` after a restart.
  std::string state();

 private:
  friend class Connection;
  struct Parts;
  explicit Follower(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

class Connection {
 public:
  explicit Connection(const Login& login);
  Connection(Connection&&) noexcept;
  ~Connection();

  // A stream of a Timestamp and a Double called Value, unless it exists.
  void create_stream(const std::string& id);
  // Both insert or overwrite, all or nothing. The second takes a JSON array of events of any type.
  void write(const std::string& id, const std::vector<Sample>& samples);
  void write_json(const std::string& id, const std::string& events);

  // From the index `start` to `end`, both included.
  std::vector<Entry> read(const std::string& id, const std::string& start, const std::string& end);

  // A query must equal a whole field, unless it has wildcards, field names or operators.
  std::vector<StreamInfo> search(const std::string& query);

  // The streams that match `query`, unless that is empty, and those in `ids`.
  Follower follow(const std::string& query, const std::vector<std::string>& ids = {},
                  const std::string& state = "") const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace weir::sdk

#pragma GCC visibility pop
