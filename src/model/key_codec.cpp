#include "model/key_codec.h"

#include <cmath>

#include "base/bytes.h"
#include "base/text.h"
#include "model/decimal.h"

namespace weir {
namespace {

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
// A text part ends with two zeros; a zero inside it is followed by this instead.
constexpr char kEscapedZero = '\xFF';

bool is_float(TypeCode code) { return code == TypeCode::kSingle || code == TypeCode::kDouble; }
bool is_text(TypeCode code) { return column_kind(code) == ColumnKind::kText; }

// Maps a column's word to one that sorts as a signed integer. It is its own inverse.
std::int64_t sortable_word(TypeCode code, std::int64_t word) {
  if (code == TypeCode::kUInt64) return word ^ INT64_MIN;
  if (code == TypeCode::kDouble) return word < 0 ? word ^ INT64_MAX : word;
  constexpr std::int64_t kFloatSign = std::int64_t{1} << 31;
  // A negative float has bit 31 set and nothing above it; its sortable form has those reversed.
  if (code == TypeCode::kSingle && (word < 0 || word >= kFloatSign)) return ~word;
  return word;
}

Result<std::int64_t> key_word(TypeCode code, std::int64_t word) {
  if (is_float(code)) {
    const double value = code == TypeCode::kSingle ? float_of<float>(word) : float_of<double>(word);
    if (std::isnan(value)) return invalid("a key cannot be NaN");
    if (value == 0) return 0;
  }
  return sortable_word(code, word);
}

void append_text_part(std::string& key, std::string_view text) {
  for (std::size_t zero = 0; (zero = text.find('\0')) != text.npos; text.remove_prefix(zero + 1))
    key.append(text, 0, zero + 1) += kEscapedZero;
  key.append(text) += '\0';
  key += '\0';
}

std::string take_text_part(ByteReader& reader) {
  for (std::string text;; text += '\0') {
    text += reader.bytes(reader.rest().find('\0'));
    if (!reader.bytes(2).ends_with(kEscapedZero)) return text;
  }
}

}  // namespace

KeyCodec::KeyCodec(std::vector<TypeCode> parts)
    : parts_(std::move(parts)), is_word_(parts_.size() == 1 && !is_text(parts_[0])) {}

Status KeyCodec::encode(const KeyParts& values, Key& key) const {
  key.text.clear();
  key.word = is_word_ ? WEIR_TRY(key_word(parts_[0], values[0].word)) : 0;
  for (std::size_t part = 0; !is_word_ && part < parts_.size(); ++part) {
    const TypeCode code = parts_[part];
    const Scalar& value = values[part];
    if (is_text(code)) {
      append_text_part(key.text,
                       code == TypeCode::kDecimal ? sortable_decimal(value.text) : value.text);
    } else {
      const std::uint64_t word = WEIR_TRY(key_word(code, value.word));
      const std::uint64_t big_endian = __builtin_bswap64(word ^ kSignBit);
      key.text.append(reinterpret_cast<const char*>(&big_endian), sizeof big_endian);
    }
  }
  return {};
}

Scalar KeyCodec::decode(KeyView key, std::size_t part) const {
  if (is_word_) return {.word = sortable_word(parts_[0], key.word)};
  ByteReader reader(key.text);
  Scalar value;
  for (std::size_t at = 0; at <= part; ++at) {
    if (is_text(parts_[at])) {
      value = {.text = take_text_part(reader)};
    } else {
      const std::uint64_t word = __builtin_bswap64(reader.fixed<std::uint64_t>()) ^ kSignBit;
      value = {.word = sortable_word(parts_[at], static_cast<std::int64_t>(word))};
    }
  }
  if (parts_[part] == TypeCode::kDecimal) value.text = decimal_from_sortable(value.text);
  return value;
}

Result<Key> KeyCodec::parse(std::string_view index) const {
  const auto texts = parts_.size() == 1 ? std::vector{index} : split(index, '|');
  if (texts.size() != parts_.size()) {
    return invalid("{} is not a key of {} parts joined by |", quote(index), parts_.size());
  }
  KeyParts values;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    WEIR_TRY(parse_scalar(parts_[part], texts[part], values[part]));
  }
  Key key;
  WEIR_TRY(encode(values, key));
  return key;
}

std::string KeyCodec::format(KeyView key) const {
  std::string index;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    const Scalar value = decode(key, part);
    Buffer json;
    write_scalar_json(json, parts_[part], value);
    std::string_view text = json.view();
    if (text.starts_with('"')) text = text.substr(1, text.size() - 2);
    index += part == 0 ? "" : "|";
    index += parts_[part] == TypeCode::kString ? value.text : text;
  }
  return index;
}

}  // namespace weir
