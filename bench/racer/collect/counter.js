// A node-opcua client that subscribes as Weir does and only counts the changes.
"use strict";

const readline = require("node:readline");
const { setTimeout: pause } = require("node:timers/promises");
const ua = require("node-opcua");

const WARM_UP_MS = 5000;

readline.createInterface({ input: process.stdin }).once("line", async (line) => {
  const [url, names, seconds, rootFolder] = JSON.parse(line);
  const client = ua.OPCUAClient.create({
    endpointMustExist: false,
    clientCertificateManager: new ua.OPCUACertificateManager({ rootFolder }),
  });
  await client.connect(url);
  const session = await client.createSession();
  const namespace = (await session.readNamespaceArray()).indexOf("urn:plant");
  const subscription = await session.createSubscription2({
    requestedPublishingInterval: 1000,
    requestedLifetimeCount: 91,
    requestedMaxKeepAliveCount: 6,
    maxNotificationsPerPublish: 10000,
    publishingEnabled: true,
  });
  let changes = 0;
  for (let first = 0; first < names.length; first += 1000) {
    const group = await subscription.monitorItems(
      names.slice(first, first + 1000).map((name) => ({
        nodeId: `ns=${namespace};s=${name}`,
        attributeId: ua.AttributeIds.Value,
      })),
      { samplingInterval: 0, queueSize: 100, discardOldest: true },
      ua.TimestampsToReturn.Both,
    );
    group.on("changed", () => ++changes);
  }

  await pause(WARM_UP_MS);
  changes = 0;
  const before = process.cpuUsage();
  await pause(1000 * seconds);
  const { user, system } = process.cpuUsage(before);
  console.log("answer", JSON.stringify({ changes, cpuSeconds: (user + system) / 1e6 }));
});
