// Applies each line of a file to a keyed table, and prints the CPU time and what the table holds.
import { readFileSync } from "node:fs";

const [packages, file] = process.argv.slice(2);
const { default: perspective } = await import(
  `${packages}/@finos/perspective/dist/esm/perspective.node.js`
);
const schema = {
  symbol: "string",
  venue: "string",
  bid: "float",
  ask: "float",
  size: "integer",
  at: "datetime",
};
const table = await perspective.table(schema, { index: "symbol" });
const messages = readFileSync(file, "utf8").split("\n");

const before = process.cpuUsage();
for (const message of messages) await table.update(message, { format: "json" });
const rows = await table.size();
const { user, system } = process.cpuUsage(before);

const { size } = await (await table.view()).to_columns();
const sizes = size.reduce((sum, each) => sum + each, 0);
console.log(JSON.stringify({ seconds: (user + system) / 1e6, rows, sizes }));
process.exit(0);
