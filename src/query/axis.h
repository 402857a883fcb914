#pragma once

#include "model/field_values.h"

namespace weir::query {

// Limits the indexes or intervals that one read may ask for.
inline constexpr std::size_t kMostSteps = 2'500'000;

// A key along which distances can be measured: one number or time.
class Axis {
 public:
  // `layout` must outlive the axis.
  static Result<Axis> of(const Layout& layout);

  const Field& field() const { return *field_; }

  Number position(KeyView key) const {
    return codec_->is_time() ? key.word : number_of(field_->scalar, codec_->decode(key, 0));
  }
  // The key `step` out of `steps` equal steps along the range, rounded to the nearest.
  Result<Key> between(const KeyRange& range, std::size_t step, std::size_t steps) const;

 private:
  Axis(const KeyCodec& codec, const Field& field) : codec_(&codec), field_(&field) {}

  const KeyCodec* codec_;
  const Field* field_;
};

}  // namespace weir::query
