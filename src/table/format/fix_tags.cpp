#include "table/format/fix_tags.h"

#include "base/numbers.h"
#include "base/text.h"

namespace weir::table {
namespace {

constexpr ColumnType kFixNumber = ColumnType::kNumber;
constexpr ColumnType kFixTime = ColumnType::kTime;

// clang-format off
constexpr KnownFixTag kKnownFixTags[] = {
    {1, "Account"}, {6, "AvgPx", kFixNumber}, {8, "BeginString"}, {9, "BodyLength", kFixNumber},
    {10, "CheckSum"}, {11, "ClOrdID"}, {14, "CumQty", kFixNumber}, {15, "Currency"}, {17, "ExecID"},
    {22, "SecurityIDSource"}, {30, "LastMkt"}, {31, "LastPx", kFixNumber},
    {32, "LastQty", kFixNumber}, {34, "MsgSeqNum", kFixNumber}, {35, "MsgType"}, {37, "OrderID"},
    {38, "OrderQty", kFixNumber}, {39, "OrdStatus"}, {40, "OrdType"}, {41, "OrigClOrdID"},
    {44, "Price", kFixNumber}, {48, "SecurityID"}, {49, "SenderCompID"},
    {52, "SendingTime", kFixTime}, {54, "Side"}, {55, "Symbol"}, {56, "TargetCompID"}, {58, "Text"},
    {59, "TimeInForce"}, {60, "TransactTime", kFixTime}, {64, "SettlDate", kFixTime},
    {75, "TradeDate", kFixTime}, {95, "RawDataLength", kFixNumber}, {96, "RawData"},
    {99, "StopPx", kFixNumber}, {117, "QuoteID"}, {132, "BidPx", kFixNumber},
    {133, "OfferPx", kFixNumber}, {134, "BidSize", kFixNumber}, {135, "OfferSize", kFixNumber},
    {148, "Headline"}, {150, "ExecType"}, {151, "LeavesQty", kFixNumber}, {167, "SecurityType"},
    {207, "SecurityExchange"}, {262, "MDReqID"}, {268, "NoMDEntries", kFixNumber},
    {269, "MDEntryType"}, {270, "MDEntryPx", kFixNumber}, {271, "MDEntrySize", kFixNumber},
    {272, "MDEntryDate", kFixTime}, {273, "MDEntryTime"}, {278, "MDEntryID"},
    {279, "MDUpdateAction"}, {290, "MDEntryPositionNo", kFixNumber},
    {346, "NumberOfOrders", kFixNumber}, {447, "PartyIDSource"}, {448, "PartyID"},
    {452, "PartyRole"}, {453, "NoPartyIDs", kFixNumber}};

constexpr std::pair<FixTag, FixTag> kFixDataTags[] = {
    {90, 91}, {93, 89}, {95, 96}, {212, 213}, {348, 349}, {350, 351}, {352, 353}, {354, 355},
    {356, 357}, {358, 359}, {360, 361}, {362, 363}, {364, 365}, {445, 446}, {618, 619}, {621, 622},
    {1184, 1185}, {1401, 1402}, {1403, 1404}, {1525, 1527}, {2372, 2371}};
// clang-format on

}  // namespace

const KnownFixTag* find_fix_tag(FixTag tag) {
  const auto* found = std::ranges::find(kKnownFixTags, tag, &KnownFixTag::tag);
  return found == std::end(kKnownFixTags) ? nullptr : found;
}

std::optional<FixTag> parse_fix_tag(std::string_view text) {
  for (const KnownFixTag& known : kKnownFixTags) {
    if (same_word(known.name, text)) return known.tag;
  }
  return parse_integer<FixTag>(text);
}

FixTag fix_data_tag_after(FixTag length_tag) {
  const auto* found =
      std::ranges::lower_bound(kFixDataTags, length_tag, {}, &std::pair<FixTag, FixTag>::first);
  return found != std::end(kFixDataTags) && found->first == length_tag ? found->second : 0;
}

}  // namespace weir::table
