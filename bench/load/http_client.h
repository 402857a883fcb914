#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>
#include <string_view>

namespace weir::load {

struct Endpoint {
  std::string url;
  std::string token;  // Sent as a bearer token unless empty.
};

// One kept-alive connection, for one thread, with no proxy and no compression. Paths are appended
// to the endpoint's URL. A request returns the whole body, valid until the next request, and throws
// unless the status is 2xx.
class HttpClient {
 public:
  explicit HttpClient(const Endpoint& endpoint, std::string_view content_type = "application/json");

  // For every later request.
  void add_header(const std::string& header);

  const std::string& get(std::string_view path);
  const std::string& post(std::string_view path, std::string_view body);

 private:
  const std::string& perform(std::string_view path);

  std::string base_url_;
  std::string reply_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_;
};

}  // namespace weir::load
