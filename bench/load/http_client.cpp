#include "load/http_client.h"

#include <fmt/core.h>

#include <stdexcept>

namespace weir::load {
namespace {

constexpr long kTimeoutSeconds = 300;
// With curl's 16 KiB default, a server spends CPU time on waiting for this client.
constexpr long kBufferBytes = 512L * 1024;

std::size_t append_to_string(char* data, std::size_t /*one*/, std::size_t size, void* text) {
  static_cast<std::string*>(text)->append(data, size);
  return size;
}

}  // namespace

HttpClient::HttpClient(const Endpoint& endpoint, std::string_view content_type)
    : base_url_(endpoint.url),
      headers_(nullptr, curl_slist_free_all),
      curl_(curl_easy_init(), curl_easy_cleanup) {
  if (!curl_) throw std::runtime_error("cannot start libcurl");
  add_header(fmt::format("Content-Type: {}", content_type));
  add_header("Accept-Verbosity: verbose");  // Or an SDS server may leave out values of zero.
  add_header("Expect:");                    // Saves a round trip before large bodies.
  if (!endpoint.token.empty()) add_header("Authorization: Bearer " + endpoint.token);

  curl_easy_setopt(curl_.get(), CURLOPT_HTTPHEADER, headers_.get());
  curl_easy_setopt(curl_.get(), CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl_.get(), CURLOPT_PROXY, "");
  curl_easy_setopt(curl_.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl_.get(), CURLOPT_TIMEOUT, kTimeoutSeconds);
  curl_easy_setopt(curl_.get(), CURLOPT_BUFFERSIZE, kBufferBytes);
  curl_easy_setopt(curl_.get(), CURLOPT_UPLOAD_BUFFERSIZE, kBufferBytes);
  curl_easy_setopt(curl_.get(), CURLOPT_WRITEFUNCTION, append_to_string);
}

const std::string& HttpClient::get(std::string_view path) {
  curl_easy_setopt(curl_.get(), CURLOPT_HTTPGET, 1L);
  return perform(path);
}

const std::string& HttpClient::post(std::string_view path, std::string_view body) {
  curl_easy_setopt(curl_.get(), CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is set above.
  curl_easy_setopt(curl_.get(), CURLOPT_POSTFIELDS, body.data());
  return perform(path);
}

void HttpClient::add_header(const std::string& header) {
  headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
}

const std::string& HttpClient::perform(std::string_view path) {
  const std::string url = base_url_ + std::string(path);
  reply_.clear();
  curl_easy_setopt(curl_.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl_.get(), CURLOPT_WRITEDATA, &reply_);
  if (const CURLcode error = curl_easy_perform(curl_.get()); error != CURLE_OK) {
    throw std::runtime_error(fmt::format("{}: {}", url, curl_easy_strerror(error)));
  }
  long status = 0;
  curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 != 2) {
    throw std::runtime_error(fmt::format("{}: status {}: {:.500}", url, status, reply_));
  }
  return reply_;
}

}  // namespace weir::load
