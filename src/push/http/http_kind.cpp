#include <libdeflate.h>

#include "base/crypto.h"
#include "base/text.h"
#include "push/destination_kinds.h"
#include "push/http/defining_destination.h"
#include "push/http/web_service.h"
#include "push/payload/omf.h"

namespace weir::push {
namespace {

constexpr std::size_t kUsualHttpBytes = 250'000;
constexpr std::size_t kOmfBytes = 190'000;

struct Posting {
  WebAccess access;
  std::string method;
  bool gzip = false;
  Code conflict = Code::kInvalid;  // What a 409 stands for.
};

// Sends bodies to one address, compressed if that is asked for.
class Poster {
 public:
  Poster(const Posting& posting, const Clock& clock)
      : service_(posting.access, clock), posting_(posting) {}

  Status log_in(const std::stop_token& stop) { return service_.log_in(stop); }

  // `compression` is the header that announces gzip.
  Receipt post(link::HttpHeaders headers, std::string_view body, const char* compression,
               const std::stop_token& stop) {
    if (posting_.gzip) {
      if (!compressor_) compressor_.reset(libdeflate_alloc_compressor(1));
      const std::size_t bound = libdeflate_gzip_compress_bound(compressor_.get(), body.size());
      char* room = packed_.room(bound);
      body = {room,
              libdeflate_gzip_compress(compressor_.get(), body.data(), body.size(), room, bound)};
      headers.emplace_back(compression, "gzip");
    }
    return service_.send({posting_.method, "", std::move(headers), body}, stop);
  }

  Receipt with_conflict_judged(const Receipt& receipt) const {
    if (receipt.status.code() == Code::kConflict && posting_.conflict == Code::kOk) return {1};
    return recoded(receipt, Code::kConflict, posting_.conflict);
  }

 private:
  WebService service_;
  const Posting posting_;
  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor_{
      nullptr, libdeflate_free_compressor};
  Buffer packed_;
};

class HttpDestination final : public Destination {
 public:
  HttpDestination(const Posting& posting, const Surroundings& job)
      : poster_(posting, job.clock), format_(job.format), payload_(job.format.make(job.payload)) {}

  Payload& payload() override { return *payload_; }
  Status prepare(const std::stop_token& stop) override { return poster_.log_in(stop); }

  Receipt send(const Shipment& shipment, const std::stop_token& stop) override {
    const Message& message = shipment.messages.front();
    // A parked record is meant to be judged afresh.
    const std::string key =
        shipment.course == Course::kResent ? random_guid() : message_id(shipment.parcel, message);
    return poster_.with_conflict_judged(
        post({{"Idempotency-Key", key}}, message.body.view(), stop));
  }

  // A service that turns down a message without records has still been reached.
  Status test(const std::stop_token& stop) override {
    const Status status = post({}, format_.name == "line" ? "" : "[]", stop).status;
    return status.code() == Code::kInvalid ? Status() : status;
  }

 private:
  Receipt post(link::HttpHeaders headers, std::string_view body, const std::stop_token& stop) {
    headers.emplace_back("Content-Type", format_.content_type);
    return poster_.post(std::move(headers), body, "Content-Encoding", stop);
  }

  Poster poster_;
  const Format& format_;
  const std::unique_ptr<Payload> payload_;
};

class OmfDestination final : public DefiningDestination {
 public:
  OmfDestination(const Posting& posting, const Surroundings& job)
      : poster_(posting, job.clock), payload_(job.format.make(job.payload)) {}

  Payload& payload() override { return *payload_; }
  Status prepare(const std::stop_token& stop) override { return poster_.log_in(stop); }
  Status test(const std::stop_token& stop) override {
    return post("type", "create", "[]", stop).status;
  }

 private:
  Receipt define(std::span<const store::StreamHandle> streams,
                 const std::stop_token& stop) override {
    const std::string containers = omf_container_message(streams);
    if (containers.size() > kOmfBytes && streams.size() > 1)
      return {0, {Code::kTooLarge, "too many containers"}};
    std::vector<store::TypeHandle> types;
    for (const store::StreamHandle& stream : streams) {
      if (std::ranges::count(types, stream->type) > 0) continue;
      types.push_back(stream->type);
      // A type of that id that differs may still take the data, and says so if it does not.
      Receipt receipt = post("type", "create", omf_type_message(*stream->type), stop);
      if (!receipt.status.ok() && receipt.status.code() != Code::kConflict) return receipt;
    }
    return recoded(post("container", "create", containers, stop), Code::kConflict, Code::kInvalid);
  }

  Receipt send_data(const Shipment& shipment, const std::stop_token& stop) override {
    const Message& message = shipment.messages.front();
    const RecordView first = shipment.parcel[message.begin];
    return poster_.with_conflict_judged(post(first.deletes_stream ? "container" : "data",
                                             is_removal(first.operation) ? "delete" : "create",
                                             message.body.view(), stop));
  }

  Receipt post(const char* type, const char* action, std::string_view body,
               const std::stop_token& stop) {
    return poster_.post({{"Content-Type", "application/json"},
                         {"omfversion", "1.2"},
                         {"messageformat", "json"},
                         {"messagetype", type},
                         {"action", action}},
                        body, "compression", stop);
  }

  Poster poster_;
  const std::unique_ptr<Payload> payload_;
};

Status add_header(WebAccess& access, const Settings& settings, std::string_view key,
                  const std::string& name, const std::string& value) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  if (name.empty() || name.find_first_of(": ") != name.npos ||
      std::ranges::any_of(name + value, is_control)) {
    return settings.blame(key, "a header's name must be one word, and its value one line");
  }
  access.headers.emplace_back(name, value);
  return {};
}

Status read_login(const Settings& connection, WebAccess& access) {
  const auto text = [&](std::string_view key) {
    return connection.find<std::string>(key).value_or("");
  };
  if (connection.has("username") + connection.has("token") + connection.has("token_url") > 1) {
    return connection.blame(connection.has("token") ? "token" : "token_url",
                            "give only one of username, token and token_url");
  }
  for (const auto& [key, needed] : {std::pair("password", "username"),
                                    {"client_id", "token_url"},
                                    {"client_secret", "token_url"},
                                    {"token_url", "client_id"},
                                    {"token_url", "client_secret"}}) {
    if (connection.has(key) && !connection.has(needed))
      return connection.blame(key, fmt::format("needs {} as well", needed));
  }
  if (connection.has("token_url")) {
    WEIR_TRY(connection.check("token_url", link::check_http_url(text("token_url"))));
    access.use_client_credentials(text("token_url"), text("client_id"), text("client_secret"),
                                  text("scope"));
  } else if (connection.has("token")) {
    access.secrets.push_back(text("token"));
    return add_header(access, connection, "token", "Authorization", "Bearer " + text("token"));
  } else if (connection.has("username")) {
    const std::string basic = encode_base64(text("username") + ":" + text("password"));
    access.secrets.insert(access.secrets.end(), {basic, text("password")});
    access.headers.emplace_back("Authorization", "Basic " + basic);
  }
  return {};
}

Result<DestinationPlan> plan_http(const DestinationSettings& settings) {
  const Settings& destination = settings.destination;
  const std::string& conflict = destination.text("on_conflict");
  Posting posting{WEIR_TRY(read_web_access(settings)), destination.text("method"),
                  destination.get<bool>("gzip"),
                  conflict == "park"    ? Code::kInvalid
                  : conflict == "retry" ? Code::kUnavailable
                                        : Code::kOk};
  WEIR_TRY(read_login(settings.connection, posting.access));
  for (const auto& [name, value] :
       settings.connection.find<TextMap>("headers").value_or(TextMap())) {
    WEIR_TRY(add_header(posting.access, settings.connection, "headers", name, value));
    posting.access.secrets.push_back(value);
  }
  if (settings.job.text("format") == "omf") {
    return DestinationPlan{.make =
                               [posting](const Surroundings& job) {
                                 return std::make_unique<OmfDestination>(posting, job);
                               },
                           .usual_bytes = kOmfBytes,
                           .keeps_definitions = true};
  }
  return DestinationPlan{.make =
                             [posting](const Surroundings& job) {
                               return std::make_unique<HttpDestination>(posting, job);
                             },
                         .usual_bytes = kUsualHttpBytes};
}

}  // namespace

DestinationKind http_kind() {
  using Kind = Setting::Kind;
  return {
      .name = "http",
      .help = "Sends each message as one request to a web service.",
      .formats = {"typed", "scada", "line", "omf"},
      .connection_settings =
          joined({{{.name = "url", .help = "`https://` or `http://`.", .required = true},
                   {.name = "headers",
                    .kind = Kind::kTextMap,
                    .help = "Added to every request.",
                    .secret = true},
                   {.name = "username", .help = "For basic authentication."},
                   {.name = "password", .help = "Best given as `${NAME}`.", .secret = true},
                   {.name = "token", .help = "A fixed bearer token.", .secret = true},
                   {.name = "token_url",
                    .help = "Where to get bearer tokens with OAuth client credentials."},
                   {.name = "client_id", .help = "For `token_url`."},
                   {.name = "client_secret", .help = "For `token_url`.", .secret = true},
                   {.name = "scope", .help = "For `token_url`."}},
                  web_link_settings()}),
      .settings = {{.name = "method",
                    .preset = "POST",
                    .help = "Of every request.",
                    .choices = {"POST", "PUT", "PATCH"}},
                   {"gzip", Kind::kBoolean, "false", "Compresses each body."},
                   {.name = "on_conflict",
                    .preset = "park",
                    .help = "What a reply of 409 means for the records.",
                    .choices = {"park", "delivered", "retry"}}},
      .plan = plan_http,
  };
}

}  // namespace weir::push
