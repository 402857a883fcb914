// A node-opcua server, run by tests/support/peer.py. Its variables lie under Objects/Plant, and a
// dot in a name makes a folder.
"use strict";

const fs = require("node:fs");
const readline = require("node:readline");
const ua = require("node-opcua");

const DEFAULT_NAMESPACE = "urn:plant";

let server;
let plant;
let sessionsMade;
let churning;

// From JSON, for the types that it lacks.
const halves = (text) => {
  const bits = BigInt.asUintN(64, BigInt(text));
  return [Number(bits >> 32n), Number(bits & 0xffffffffn)];
};
const converters = {
  Int64: halves,
  UInt64: halves,
  Float: Number,
  Double: Number,
  DateTime: (text) => new Date(text),
  ByteString: (text) => Buffer.from(text, "base64"),
  NodeId: ua.coerceNodeId,
  ExpandedNodeId: ua.coerceExpandedNodeId,
  StatusCode: (name) => ua.StatusCodes[name],
  QualifiedName: ua.coerceQualifiedName,
  LocalizedText: ua.coerceLocalizedText,
  ExtensionObject: (range) => new ua.Range(range),
  DataValue: (value) => new ua.DataValue({ value: { dataType: "Double", value } }),
  Variant: (value) => new ua.Variant({ dataType: "Double", value }),
  DiagnosticInfo: (additionalInfo) => new ua.DiagnosticInfo({ additionalInfo }),
};

function variantOf({ type = "Double", value, dimensions }) {
  const convert = converters[type] ?? ((given) => given);
  const isArray = Array.isArray(value);
  return new ua.Variant({
    dataType: type,
    arrayType: dimensions ? "Matrix" : isArray ? "Array" : "Scalar",
    dimensions,
    value: isArray ? value.map((item) => convert(item)) : convert(value),
  });
}

function folderOf(namespace, path) {
  if (path.length === 0) return plant;
  const nodeId = `s=${path.join(".")}`;
  return (
    namespace.findNode(nodeId) ??
    namespace.addFolder(folderOf(namespace, path.slice(0, -1)), { nodeId, browseName: path.at(-1) })
  );
}

function variableOf(name, { uri = DEFAULT_NAMESPACE, type, description, unit }) {
  const namespace = server.engine.addressSpace.getNamespace(uri);
  const known = namespace.findNode(`s=${name}`);
  if (known) return known;
  const path = name.split(".");
  const variable = namespace.addVariable({
    organizedBy: folderOf(namespace, path.slice(0, -1)),
    nodeId: `s=${name}`,
    browseName: path.at(-1),
    description,
    dataType: { Boolean: "Boolean", ExtensionObject: "Range" }[type] ?? "BaseDataType",
    valueRank: type === "ExtensionObject" ? -1 : -2,
    minimumSamplingInterval: 0,
  });
  if (unit) {
    namespace.addVariable({
      propertyOf: variable,
      browseName: { namespaceIndex: 0, name: "EngineeringUnits" },
      dataType: "EUInformation",
      value: { dataType: "ExtensionObject", value: ua.standardUnits[unit] },
    });
  }
  return variable;
}

const commands = {
  async start({ port, folder, certificate, key, nodes, namespaces, users, limits, ...options }) {
    const manager = (name, automaticallyAcceptUnknownCertificate) =>
      new ua.OPCUACertificateManager({
        rootFolder: `${folder}/${name}`,
        automaticallyAcceptUnknownCertificate,
      });
    // Each manager would otherwise spend time making a key of its own.
    for (const name of ["applications", "users"]) {
      fs.mkdirSync(`${folder}/${name}/own/private`, { recursive: true });
      fs.copyFileSync(key, `${folder}/${name}/own/private/private_key.pem`);
    }
    server = new ua.OPCUAServer({
      port,
      host: "127.0.0.1",
      // Servers often advertise a name that their clients cannot reach.
      hostname: "plc.invalid",
      certificateFile: certificate,
      privateKeyFile: key,
      serverInfo: { applicationUri: "urn:test:server" },
      serverCertificateManager: manager("applications", options.trustsEveryone ?? true),
      userCertificateManager: manager("users", false),
      securityModes: options.modes?.map((name) => ua.MessageSecurityMode[name]),
      securityPolicies: options.policies?.map((name) => ua.SecurityPolicy[name]),
      allowAnonymous: !users,
      userManager: { isValidUser: (name, password) => users?.[name] === password },
      serverCapabilities: { ...options.capabilities, operationLimits: limits },
    });
    await server.initialize();
    const space = server.engine.addressSpace;
    for (const uri of namespaces ?? [DEFAULT_NAMESPACE]) space.registerNamespace(uri);
    plant = space
      .getNamespace(DEFAULT_NAMESPACE)
      .addFolder(space.rootFolder.objects, { nodeId: "s=Plant", browseName: "Plant" });
    if (options.hidesLimits) {
      for (const id of ["i=11705", "i=11710", "i=11714"]) space.deleteNode(space.findNode(id));
    }
    commands.set(nodes);
    sessionsMade = 0;
    server.on("create_session", () => ++sessionsMade);
    await server.start();
  },

  async stop() {
    clearInterval(churning);
    await server?.shutdown(0);
    server = undefined;
  },

  // Pairs of a name and what the variable is to hold, in order. It is made if it is missing.
  set(nodes) {
    for (const [name, node] of nodes) {
      variableOf(name, node).setValueFromSource(
        variantOf(node),
        ua.StatusCodes[node.status ?? "Good"],
        node.time ? new Date(node.time) : undefined,
      );
    }
  },

  remove(name) {
    server.engine.addressSpace.deleteNode(variableOf(name, {}));
  },

  // Keeps changing each of these variables.
  churn(names, milliseconds) {
    const variables = names.map((name) => variableOf(name, {}));
    churning = setInterval(() => {
      const now = new Date();
      for (const variable of variables) {
        const value = Math.round(Math.random() * 1e5) / 100;
        variable.setValueFromSource(
          { dataType: ua.DataType.Double, value },
          ua.StatusCodes.Good,
          now,
        );
      }
    }, milliseconds);
  },

  async trust(kind, file) {
    const manager =
      kind === "user" ? server.userCertificateManager : server.serverCertificateManager;
    await manager.trustCertificate(fs.readFileSync(file));
  },

  sessions() {
    const open = Object.values(server.engine._sessions);
    return {
      made: sessionsMade,
      open: open.length,
      channels: server.currentChannelCount,
      subscriptions: server.currentSubscriptionCount,
      security: open.map(({ channel }) => [
        ua.MessageSecurityMode[channel?.securityMode],
        channel?.securityPolicy.split("#")[1],
      ]),
    };
  },
};

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [name, ...given] = JSON.parse(line);
    try {
      console.log("answer", JSON.stringify((await commands[name](...given)) ?? null));
    } catch (error) {
      console.log("failure", JSON.stringify(error.stack));
    }
  }
  process.exit();
})();
