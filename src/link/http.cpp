#include "link/http.h"

#include <curl/curl.h>

#include "base/limits.h"
#include "base/numbers.h"
#include "base/text.h"

namespace weir::link {
namespace {

// Of a reply that is kept whole.
constexpr std::size_t kLargestReply = 1024 * limits::kMiB;

struct Transfer {
  CURL* handle;
  const HttpRequest& request;
  const std::stop_token& stop;
  Ticks grace;
  std::optional<std::chrono::steady_clock::time_point> give_up_at;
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
    if (!self->stop.stop_requested()) return 0;
    const auto now = std::chrono::steady_clock::now();
    if (!self->give_up_at) self->give_up_at = now + self->grace;
    return now >= self->give_up_at ? 1 : 0;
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

void set_route(CURL* handle, const HttpOptions& options) {
  const TlsOptions& tls = options.tls;
  if (!tls.ca_file.empty()) {
    curl_easy_setopt(handle, CURLOPT_CAINFO, tls.ca_file.c_str());
    curl_easy_setopt(handle, CURLOPT_CAPATH, nullptr);
  }
  if (!tls.certificate_file.empty()) {
    curl_easy_setopt(handle, CURLOPT_SSLCERT, tls.certificate_file.c_str());
    curl_easy_setopt(handle, CURLOPT_SSLKEY, tls.key_file.c_str());
    // Without this, a key that has a passphrase would ask for it on the terminal.
    curl_easy_setopt(handle, CURLOPT_KEYPASSWD, "");
  }
  curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, tls.verify ? 1L : 0L);
  curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, tls.verify ? 2L : 0L);
  // Credentials for this machine must not leave it through a proxy that the environment names.
  curl_easy_setopt(handle, CURLOPT_NOPROXY,
                   options.proxy.empty() ? "localhost,127.0.0.0/8,::1" : "");
  if (!options.proxy.empty()) curl_easy_setopt(handle, CURLOPT_PROXY, options.proxy.c_str());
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
  Transfer transfer{handle, request, stop, options_.grace};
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
  set_route(handle, options_);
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
  transfer.note_status();
  // A server may refuse a body and close before it has all been sent.
  const bool hung_up =
      outcome == CURLE_GOT_NOTHING || outcome == CURLE_SEND_ERROR || outcome == CURLE_RECV_ERROR;
  if (outcome != CURLE_OK && !(hung_up && transfer.reply.status >= 400)) {
    const Status failure(Code::kUnavailable,
                         as_utf8(cause[0] != '\0' ? cause.data() : curl_easy_strerror(outcome)));
    return hung_up ? as_hang_up(failure) : failure;
  }
  for (curl_header* each = nullptr;
       (each = curl_easy_nextheader(handle, CURLH_HEADER, -1, each));) {
    transfer.reply.headers.emplace_back(each->name, each->value);
  }
  return std::move(transfer.reply);
}

Result<std::string> check_http_url(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, 0);
    const std::unique_ptr<char, void (*)(void*)> owner(text, curl_free);
    return std::string(text == nullptr ? "" : text);
  };
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK ||
      (part(CURLUPART_SCHEME) != "http" && part(CURLUPART_SCHEME) != "https")) {
    return invalid("expected an address that starts with https:// or http://");
  }
  return part(CURLUPART_HOST);
}

Ticks parse_retry_after(std::string_view header, Time now) {
  using std::chrono::seconds;
  if (const auto count = parse_integer<std::uint32_t>(trim(header))) return seconds(*count);
  const std::time_t date = curl_getdate(std::string(header).c_str(), nullptr);
  if (date <= 0 || date > (kMaxTime - kUnixEpoch) / seconds(1)) return {};
  return std::max(Ticks(), kUnixEpoch + seconds(date) - now);
}

std::string percent_encode(std::string_view text) {
  const std::unique_ptr<char, void (*)(void*)> encoded(
      curl_easy_escape(nullptr, std::string(text).c_str(), static_cast<int>(text.size())),
      curl_free);
  return encoded.get();
}

}  // namespace weir::link
