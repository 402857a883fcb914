#include "push/http/defining_destination.h"

#include "push/http/web_service.h"

namespace weir::push {

bool DefiningDestination::is_told(const store::StreamHandle& stream) const {
  const auto found = told_.find(index_of(stream->number));
  // What is left of a deleted stream must not replace its full definition.
  return found != told_.end() && (found->second == stream || stream->deleted_at != 0);
}

Receipt DefiningDestination::define_all(std::span<const store::StreamHandle> streams,
                                        const std::stop_token& stop) {
  if (streams.empty()) return {};
  Receipt receipt = define(streams, stop);
  const Code code = receipt.status.code();
  if (code == Code::kOk) {
    for (const store::StreamHandle& stream : streams) told_[index_of(stream->number)] = stream;
    return {};
  }
  if (code != Code::kInvalid && code != Code::kTooLarge) return receipt;
  if (streams.size() == 1)
    return {0, invalid("its definition was refused: {}", receipt.status.message())};
  receipt = define_all(streams.first(streams.size() / 2), stop);
  if (!receipt.status.ok() && receipt.status.code() != Code::kInvalid) return receipt;
  Receipt rest = define_all(streams.subspan(streams.size() / 2), stop);
  return rest.status.ok() ? receipt : rest;
}

Status DefiningDestination::announce(std::span<const store::StreamHandle> streams,
                                     const std::stop_token& stop) {
  std::vector<store::StreamHandle> untold;
  std::ranges::copy_if(streams, std::back_inserter(untold),
                       [&](const auto& stream) { return !is_told(stream); });
  return define_all(untold, stop).status;
}

Receipt DefiningDestination::send(const Shipment& shipment, const std::stop_token& stop) {
  const Message& message = shipment.messages.front();
  for (bool is_second_try = false;; is_second_try = true) {
    std::vector<store::StreamHandle> untold;
    for (std::size_t i = message.begin; i < message.end; ++i) {
      const RecordView record = shipment.parcel[i];
      if (!record.deletes_stream && !is_told(record.stream)) untold.push_back(record.stream);
    }
    std::ranges::stable_sort(untold, {}, &store::StoredStream::number);
    untold.erase(std::ranges::unique(untold, {}, &store::StoredStream::number).begin(),
                 untold.end());
    if (Receipt defined = define_all(untold, stop); !defined.status.ok()) return defined;

    Receipt receipt = send_data(shipment, stop);
    if (receipt.status.code() != Code::kNotFound) return receipt;
    // The peer has just taken the definitions, so the address is right and the records are to
    // blame.
    if (is_second_try)
      return untold.empty() ? receipt : recoded(receipt, Code::kNotFound, Code::kInvalid);
    told_.clear();
  }
}

}  // namespace weir::push
