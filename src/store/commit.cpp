#include "store/commit.h"

#include "base/compression.h"
#include "store/column_codec.h"

namespace weir::store {
namespace {

// Changes are stored as rows of these integer columns. Where each starts follows from the counts.
enum ChangeColumn : std::uint8_t { kStream, kCount, kBlock, kOperation, kChangeColumns };

Rows changes_as_rows(const std::vector<Change>& changes) {
  Rows rows(Shape(kChangeColumns, ColumnKind::kInteger));
  for (Column& column : rows.columns) column.words.resize(changes.size());
  for (std::size_t i = 0; i < changes.size(); ++i) {
    rows.columns[kStream].words[i] = index_of(changes[i].stream);
    rows.columns[kCount].words[i] = changes[i].count;
    rows.columns[kBlock].words[i] = changes[i].block;
    rows.columns[kOperation].words[i] = static_cast<std::int64_t>(changes[i].operation);
  }
  return rows;
}

bool read_changes(const Rows& rows, Batch& batch) {
  if (rows.columns.size() != kChangeColumns) return false;
  std::vector<std::uint32_t> rows_used(batch.blocks.size());
  batch.changes.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto field = [&](ChangeColumn column) {
      return static_cast<std::uint32_t>(rows.columns[column].words[i]);
    };
    const std::uint32_t block = field(kBlock);
    if (block >= batch.blocks.size() ||
        field(kCount) > batch.blocks[block].size() - rows_used[block] ||
        field(kOperation) > static_cast<std::uint32_t>(Operation::kRemoveWindow)) {
      return false;
    }
    Change& change = batch.changes[i];
    change.stream = StreamNumber{field(kStream)};
    change.first = rows_used[block];
    change.count = field(kCount);
    change.block = block;
    change.operation = static_cast<Operation>(field(kOperation));
    rows_used[block] += field(kCount);
  }
  return true;
}

StreamSpan read_span(ByteReader& reader) {
  return {reader.up_to(UINT32_MAX), reader.up_to(UINT32_MAX)};
}

}  // namespace

Buffer encode_commit(const Commit& commit) {
  Buffer head;
  Buffer body;
  put_text(head, commit.origin.route);
  put_varint(head, commit.origin.sender);
  put_text(head, commit.origin.last_record);
  put_text(head, commit.previous_definitions);
  put_text(head, commit.definitions);
  put_varint(head, commit.batch.blocks.size());
  ColumnEncoder encoder;
  for (const Rows& rows : commit.batch.blocks) encoder.encode(rows, head, body);
  encoder.encode(changes_as_rows(commit.batch.changes), head, body);

  StreamSpan span;
  for (const Change& change : commit.batch.changes) span.include(change.stream);
  Buffer payload;
  put_varint(payload, span.lowest);
  put_varint(payload, span.highest);
  put_varint(payload, head.size());
  head.append(body.view());
  compress(head.view(), payload, Effort::kQuick);
  return payload;
}

StreamSpan streams_of(const LogRecord& record) {
  ByteReader reader(record.payload);
  return read_span(reader);
}

Result<Commit> decode_commit(const LogRecord& record) {
  ByteReader prefix(record.payload);
  read_span(prefix);
  const std::uint64_t head_size = prefix.varint();
  Buffer plain;
  WEIR_TRY(decompress(prefix.rest(), plain));
  ByteReader body(plain.view());
  ByteReader head(body.bytes(head_size));

  Commit commit{.origin = {std::string(head.text()), head.varint(), std::string(head.text())}};
  commit.previous_definitions = head.text();
  commit.definitions = head.text();
  commit.batch.blocks.resize(head.count());
  for (Rows& rows : commit.batch.blocks) decode_rows(head, body, rows);
  Rows changes;
  decode_rows(head, body, changes);
  if (!head.ok() || !body.ok() || !read_changes(changes, commit.batch)) {
    return error(Code::kDamaged, "log record {} is malformed", record.position.sequence);
  }
  commit.position = record.position;
  commit.time = record.time;
  return commit;
}

}  // namespace weir::store
