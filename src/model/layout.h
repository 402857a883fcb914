#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/key_codec.h"
#include "model/rows.h"
#include "model/scalar.h"
#include "model/type.h"

namespace weir {

struct Element;

// Where one property's value lies among the columns.
struct Field {
  static constexpr int kNone = -1;

  enum class Form {
    kScalar,
    kObject,      // Its members have columns of their own.
    kList,        // Verbose JSON in a text column.
    kDictionary,  // The same.
  };

  std::string id;
  std::string json_name;  // Quoted and followed by a colon.
  TypePtr type;
  Form form = Form::kScalar;
  TypeCode scalar = TypeCode::kEmpty;

  int key_part = kNone;  // A key lies in column 0, encoded.
  int column = kNone;
  int presence_column = kNone;  // For a value that may be null: 1 where it is not.
  int offset_column = kNone;    // For a DateTimeOffset.

  std::vector<Field> members;
  // Of a list or dictionary; null if its type does not say, and then any JSON goes.
  std::shared_ptr<const Element> element;

  bool is_key() const { return key_part != kNone; }
  bool is_null(const Rows& rows, std::size_t row) const {
    return presence_column != kNone && rows.columns[presence_column].words[row] == 0;
  }
  // These two are not for keys.
  ScalarView get(const Rows& rows, std::size_t row) const {
    const Column& values = rows.columns[column];
    if (values.is_text()) return {.text = values.text(row)};
    return {values.words[row], offset_column == kNone ? 0 : rows.columns[offset_column].words[row]};
  }
  void set_last(Rows& rows, ScalarView value) const {
    Column& values = rows.columns[column];
    if (values.is_text()) {
      values.set_last_text(value.text);
    } else {
      values.words.back() = value.word;
    }
    if (offset_column != kNone) rows.columns[offset_column].words.back() = value.offset_minutes;
    if (presence_column != kNone) rows.columns[presence_column].words.back() = 1;
  }
};

// A collection's element, as a one-field row of its own.
struct Element {
  Field field;
  Shape shape;
};

// How the events of a type map to columns. The mapping is part of the file formats.
class Layout {
 public:
  // `type` has passed `check_type` and has a key.
  explicit Layout(const Type& type);

  // In the type's order, keys included.
  const std::vector<Field>& fields() const { return fields_; }
  const Field* find(std::string_view id) const;
  const KeyCodec& key() const { return key_; }

  const Shape& shape() const { return shape_; }
  // The shape of removals, which hold only keys.
  const Shape& key_shape() const { return key_shape_; }

 private:
  std::vector<Field> fields_;
  KeyCodec key_;
  Shape shape_;
  Shape key_shape_;
};

// Ignores letter case. Tries `fields[hint]` first, since members mostly come in order.
const Field* find_field(const std::vector<Field>& fields, std::string_view id,
                        std::size_t hint = 0);

}  // namespace weir
