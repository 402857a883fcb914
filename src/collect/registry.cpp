#include "collect/connect/connect_source.h"
#include "collect/memory/memory_source.h"
#include "collect/modbus/modbus_source.h"
#include "collect/opcua/opcua_source.h"
#include "collect/simulator/simulator_source.h"
#include "collect/source.h"

namespace weir::collect {

const std::vector<SourceKind>& source_kinds() {
  static const std::vector<SourceKind> kinds{
      modbus_source_kind(),    opcua_source_kind(),   memory_source_kind(),
      simulator_source_kind(), connect_source_kind(),
  };
  return kinds;
}

}  // namespace weir::collect
