#include "model/event_writer.h"
#include "model/json_writer.h"
#include "model/tag.h"
#include "push/payload/formats.h"
#include "push/per_stream.h"
#include "push/roles.h"

namespace weir::push {
namespace {

// By Operation.
constexpr std::array<std::string_view, 5> kOperationMembers{
    R"(,"op":"Insert","time":)", R"(,"op":"Update","time":)", R"(,"op":"Replace","time":)",
    R"(,"op":"Remove","time":)", R"(,"op":"RemoveWindow","time":)"};

constexpr std::array<std::pair<tag::Property, std::string_view>, 4> kTagMembers{{
    {tag::kStatus, R"(,"status":)"},
    {tag::kReason, R"(,"reason":)"},
    {tag::kRaw, R"(,"raw":)"},
    {tag::kSourceTime, R"(,"source_time":)"},
}};

class TypedPayload final : public Payload {
 public:
  explicit TypedPayload(PayloadOptions options) : options_(std::move(options)) {}

  std::size_t write(const Offer& offer, Buffer& out) override {
    const Stamp* opened_for = nullptr;
    return write_list(offer, kJsonArray, out, [&](const RecordView& record) {
      if (std::exchange(opened_for, &record.stamp) != &record.stamp) {
        opening_.clear();
        opening_.append(R"({"id":")");
        write_stamp_id(opening_, record.stamp);
      }
      out.append(opening_.view());
      write_ordinal_id(out, record.ordinal);
      out.append(R"(","stream":)");
      write_json_string(out, record.stream->id());
      out.append(kOperationMembers.at(static_cast<std::size_t>(record.operation)));
      write_keys(record, out);
      if (!is_removal(record.operation)) write_values(record, out);
      if (record.stamp.provenance == Provenance::kSample) {
        out.append(R"(,"sampled":)");
        sample_times_.write_time(out, record.stamp.time);
      }
      if (offer.is_catch_up) out.append(R"(,"catch_up":true)");
      if (options_.user_fields) out.append(user_fields_.get(record.stream, user_fields_json));
      out.append('}');
    });
  }

 private:
  void write_keys(const RecordView& record, Buffer& out) {
    const Layout& layout = record.stream->layout();
    events_.write_time(out, record.time());
    if (!layout.key().is_time()) {
      out.append(R"(,"key":)");
      events_.write_keys(out, layout, record.rows, record.row);
    }
    if (record.operation != Operation::kRemoveWindow) return;
    out.append(R"(,"end":)");
    if (layout.key().is_time()) {
      events_.write_time(out, time_at(record.last_key().word));
    } else {
      events_.write_keys(out, layout, record.rows, record.row + 1);
    }
  }

  void write_member(std::string_view name, const Field& field, const RecordView& record,
                    Buffer& out) {
    const bool in_quotes =
        options_.quote_integers && field.form == Field::Form::kScalar &&
        (field.scalar == TypeCode::kInt64 || field.scalar == TypeCode::kUInt64) &&
        !field.is_null(record.rows, record.row);
    out.append(name);
    if (in_quotes) out.append('"');
    events_.write_value(out, field, record.rows, record.row);
    if (in_quotes) out.append('"');
  }

  void write_values(const RecordView& record, Buffer& out) {
    const Roles& roles = roles_.of(*record.stream);
    const auto is_null = [&](const Field* field) {
      return field->is_null(record.rows, record.row);
    };
    if (roles.value == nullptr) return write_others(R"(,"value":{)", roles, record, out);

    write_member(R"(,"value":)", *roles.value, record, out);
    if (roles.quality != nullptr) write_member(R"(,"quality":)", *roles.quality, record, out);
    if (roles.is_tag) {
      for (const auto& [property, name] : kTagMembers) {
        const Field& field = record.stream->layout().fields()[property];
        if (!is_null(&field)) write_member(name, field, record, out);
      }
    } else if (!std::ranges::all_of(roles.others, is_null)) {
      write_others(R"(,"properties":{)", roles, record, out);
    }
  }

  void write_others(std::string_view opening, const Roles& roles, const RecordView& record,
                    Buffer& out) {
    out.append(opening);
    for (const Field* field : roles.others) {
      if (field != roles.others.front()) out.append(',');
      write_member(field->json_name, *field, record, out);
    }
    out.append('}');
  }

  const PayloadOptions options_;
  Buffer opening_;
  EventWriter events_;
  EventWriter sample_times_;
  RoleCache roles_;
  PerStream<std::string> user_fields_;
};

}  // namespace

Format typed_format() {
  return {"typed", "application/json",
          [](const PayloadOptions& options) -> std::unique_ptr<Payload> {
            return std::make_unique<TypedPayload>(options);
          },
          nullptr};
}

}  // namespace weir::push
