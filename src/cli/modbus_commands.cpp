#include "cli/collect_commands.h"
#include "collect/modbus/test_read.h"

namespace weir::cli {
namespace {

namespace modbus = collect::modbus;

struct ModbusReadOptions {
  std::string address;
  std::int64_t count = 1;
};

Status read_modbus(const SourceOptions& source, const ModbusReadOptions& options) {
  constexpr int kMostShown = 100;
  modbus::Device device = WEIR_TRY(modbus::Device::make(WEIR_TRY(source.read())));
  modbus::Span span = WEIR_TRY(modbus::parse_register(options.address));
  if (options.count < 1 || options.count > kMostShown)
    return invalid("--count takes 1 to {}", kMostShown);
  span.count = static_cast<int>(options.count);
  fmt::print("{}", WEIR_TRY(modbus::test_read(device, span)));
  return {};
}

}  // namespace

void add_modbus_commands(const Command& weir) {
  const std::string example = "weir modbus read tcp://192.0.2.10 40011 --unit 3";
  const Command read =
      weir.add("modbus", "Try out a Modbus device", example)
          .add("read", "Show the raw words at an address, and every way to read them", example);
  const SourceOptions& source = SourceOptions::declare(read, modbus::Device::settings());
  auto& options = read.keep<ModbusReadOptions>();
  read.required("REGISTER", options.address, "Such as holding:10, or a manual's 40011")
      .option("--count N", options.count, "Addresses to show; default 1")
      .run([&] { return read_modbus(source, options); });
}

}  // namespace weir::cli
