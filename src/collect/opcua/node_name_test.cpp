#include "collect/opcua/node_name.h"

#include "base/testing/expect.h"

namespace weir::collect::opcua {
namespace {

TEST(OpcUaNodeName, EveryFormReadsBackByNamespaceUri) {
  const Namespaces namespaces{"standard", "urn:a", "urn:b;50%"};
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"i=2258", "i=2258"},
      {"ns=1;i=4294967295", "nsu=urn:a;i=4294967295"},
      {"ns=7;i=1", "ns=7;i=1"},
      {R"(nsu=urn:a;s="DB1";x=1)", R"(nsu=urn:a;s="DB1";x=1)"},
      {"nsu=urn:b%3b50%25;b=AQID", "nsu=urn:b%3B50%25;b=AQID"},
      {"ns=1;g=0a1b2c3d-0000-4000-8000-00aa00bb00cc",
       "nsu=urn:a;g=0a1b2c3d-0000-4000-8000-00aa00bb00cc"}};
  for (const auto& [given, meant] : cases) {
    const NodeName name = must(NodeName::parse(given));
    EXPECT_EQ(format_node(must(name.resolve(namespaces)), namespaces), meant);
  }
  EXPECT_TRUE(fails(must(NodeName::parse("nsu=urn:c;i=1")).resolve(namespaces), Code::kNotFound));
}

TEST(OpcUaNodeName, WhatCouldNameAnotherNodeIsRefused) {
  for (const char* text : {"", "Pump1.Flow", "i=4294967296", "ns=65536;i=1", "svr=1;i=1",
                           "nsu=;i=1", "nsu=urn:a", "nsu=urn:a;ns=2;i=1", "ns=1;s=", "ns=1;g=12"}) {
    EXPECT_TRUE(fails(NodeName::parse(text), Code::kInvalid)) << text;
  }
}

}  // namespace
}  // namespace weir::collect::opcua
