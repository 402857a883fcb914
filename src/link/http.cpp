#include "link/http.h"

#include <curl/curl.h>

#include "base/limits.h"
#include "base/text.h"

namespace weir::link {
namespace {

// Of a reply that is kept whole.
constexpr std::size_t kLargestReply = 1024 * limits::kMiB;

struct Transfer {
  CURL* handle;
  const HttpRequest& request;
  const std::stop_token& stop;
  HttpReply reply;
  Status failure;

  void note_status() {
    long status = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    reply.status = static_cast<int>(status);
  }

  static std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, Transfer* self) {
    self->note_status();
    if (self->request.sink && self->reply.ok()) {
      self->failure = self->request.sink({data, size});
    } else if (self->reply.body.append(data, size).size() > kLargestReply) {
      self->failure = {Code::kTooLarge, "the reply is larger than 1 GiB"};
    }
    return self->failure.ok() ? size : 0;
  }

  static int on_progress(Transfer* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return self->stop.stop_requested() ? 1 : 0;
  }
};

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

Result<HeaderList> header_list(const HttpHeaders& headers) {
  // Without this, a large body waits for the server's permission.
  HeaderList list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const auto& [name, value] : headers) {
    const std::string line = fmt::format("{}: {}", name, value);
    if (line.find_first_of("\r\n") != line.npos)
      return invalid("the header {} holds a line break", quote(name));
    curl_slist_append(list.get(), line.c_str());
  }
  return list;
}

CURL* new_curl_handle() {
  [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
  return curl_easy_init();
}

}  // namespace

std::string_view HttpReply::header(std::string_view name) const {
  const auto found =
      std::ranges::find_if(headers, [&](auto& each) { return same_word(each.first, name); });
  return found == headers.end() ? std::string_view() : found->second;
}

HttpClient::HttpClient(HttpOptions options)
    : options_(std::move(options)), handle_(new_curl_handle(), curl_easy_cleanup) {}

Result<HttpReply> HttpClient::send(const HttpRequest& request, const std::stop_token& stop) {
  CURL* handle = handle_.get();
  Transfer transfer{handle, request, stop};
  const HeaderList headers = WEIR_TRY(header_list(request.headers));
  const long patience = std::chrono::ceil<std::chrono::seconds>(options_.patience).count();
  std::array<char, CURL_ERROR_SIZE> cause{};

  curl_easy_reset(handle);
  curl_easy_setopt(handle, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  if (request.method != "GET") {
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
  }
  if (!options_.ca_file.empty()) {
    curl_easy_setopt(handle, CURLOPT_CAINFO, options_.ca_file.c_str());
    curl_easy_setopt(handle, CURLOPT_CAPATH, nullptr);
  }
  // Credentials for this machine must not leave it through a proxy that the environment names.
  curl_easy_setopt(handle, CURLOPT_NOPROXY, "localhost,127.0.0.0/8,::1");
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, static_cast<long>(256 * limits::kKiB));
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, std::min(patience, 15L));
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, patience);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, cause.data());
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, Transfer::on_body);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, Transfer::on_progress);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, &transfer);

  const CURLcode outcome = curl_easy_perform(handle);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, nullptr);
  WEIR_TRY(transfer.failure);
  if (outcome != CURLE_OK) {
    return Status(Code::kUnavailable,
                  as_utf8(cause[0] != '\0' ? cause.data() : curl_easy_strerror(outcome)));
  }
  transfer.note_status();
  for (curl_header* each = nullptr;
       (each = curl_easy_nextheader(handle, CURLH_HEADER, -1, each));) {
    transfer.reply.headers.emplace_back(each->name, each->value);
  }
  return std::move(transfer.reply);
}

std::string percent_encode(std::string_view text) {
  const std::unique_ptr<char, void (*)(void*)> encoded(
      curl_easy_escape(nullptr, std::string(text).c_str(), static_cast<int>(text.size())),
      curl_free);
  return encoded.get();
}

}  // namespace weir::link
