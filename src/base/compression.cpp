#include "base/compression.h"

#include <libdeflate.h>
#include <zstd.h>

#include <mutex>
#include <vector>

#include "base/bytes.h"
#include "base/limits.h"

namespace weir {
namespace {

// Below this, Zstandard's own header eats the gain.
constexpr std::size_t kSmallestWorthCompressing = 128;
// The column codecs have removed the structure that higher levels would spend their time on.
constexpr int kCompactLevel = 1;
constexpr int kQuickLevel = -4;

// Contexts are large and slow to make, and most threads need one only briefly.
template <typename Context, Context* (*Create)(), std::size_t (*Destroy)(Context*)>
class Borrowed {
 public:
  Borrowed() {
    const std::lock_guard lock(mutex);
    if (idle.empty()) idle.emplace_back(Create(), Destroy);
    context_ = std::move(idle.back());
    idle.pop_back();
  }
  ~Borrowed() {
    const std::lock_guard lock(mutex);
    idle.push_back(std::move(context_));
  }
  Context* get() const { return context_.get(); }

 private:
  using Owner = std::unique_ptr<Context, decltype(Destroy)>;
  static inline std::mutex mutex;
  static inline std::vector<Owner> idle;
  Owner context_{nullptr, Destroy};
};

}  // namespace

void compress(std::string_view bytes, Buffer& out, Effort effort) {
  if (bytes.size() < kSmallestWorthCompressing) {
    put_varint(out, 0);
    out.append(bytes);
    return;
  }
  put_varint(out, bytes.size());
  const Borrowed<ZSTD_CCtx, ZSTD_createCCtx, ZSTD_freeCCtx> context;
  const std::size_t bound = ZSTD_compressBound(bytes.size());
  char* room = out.room(bound);
  const std::size_t size =
      ZSTD_compressCCtx(context.get(), room, bound, bytes.data(), bytes.size(),
                        effort == Effort::kQuick ? kQuickLevel : kCompactLevel);
  WEIR_CHECK(!ZSTD_isError(size));
  out.extend_to(room + size);
}

Status decompress(std::string_view packed, Buffer& out) {
  ByteReader reader(packed);
  const std::size_t size = reader.up_to<std::size_t>(UINT32_MAX);
  if (!reader.ok()) return {Code::kDamaged, "compressed data has no size"};
  const std::string_view rest = reader.rest();
  if (size == 0) {
    out.append(rest);
    return {};
  }
  const Borrowed<ZSTD_DCtx, ZSTD_createDCtx, ZSTD_freeDCtx> context;
  char* room = out.room(size);
  if (ZSTD_decompressDCtx(context.get(), room, size, rest.data(), rest.size()) != size) {
    return {Code::kDamaged, "compressed data is malformed"};
  }
  out.extend_to(room + size);
  return {};
}

Status inflate(Deflated wrapper, std::string_view packed, std::size_t limit, Buffer& out) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  const auto inflate_member =
      wrapper == Deflated::kGzip ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex;

  // The inflated size is unknown beforehand, and room that stays untouched costs no memory.
  std::size_t guess = 32 * packed.size();
  while (!packed.empty()) {
    const std::size_t size = std::min(guess, limit);
    char* room = out.room(size);
    std::size_t read = 0;
    std::size_t written = 0;
    const libdeflate_result result =
        inflate_member(inflater.get(), packed.data(), packed.size(), room, size, &read, &written);
    if (result == LIBDEFLATE_SUCCESS) {
      out.extend_to(room + written);
      packed.remove_prefix(read);
      limit -= written;
      guess = 32 * packed.size();
    } else if (result != LIBDEFLATE_INSUFFICIENT_SPACE) {
      return invalid("the body is not valid {} data",
                     wrapper == Deflated::kGzip ? "gzip" : "deflate");
    } else if (size == limit) {
      return error(Code::kTooLarge, "the body inflates to more than {} MiB; split it and resend",
                   (out.size() + limit) / limits::kMiB);
    } else {
      guess *= 8;
    }
  }
  return {};
}

}  // namespace weir
