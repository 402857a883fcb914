// @ts-check
// A thin shell over `weir read --stdin`: one line in for each message, and one line out.
"use strict";

const { execFile, spawn } = require("node:child_process");
const { createInterface } = require("node:readline");

/**
 * @typedef {{url?: string, tenant?: string, namespace?: string, community?: string,
 *   caFile?: string, search?: string}} Place
 * @typedef {{clientId?: string, clientSecret?: string}} Credentials
 * @typedef {{crosser: {success: boolean, message?: string, warnings?: string[]}}} Outcome
 */

/**
 * Each value is joined to its name, so that none can be taken for an option.
 * @param {Record<string, string | undefined>} values
 */
function options(values) {
  return Object.entries(values).flatMap(([name, value]) => (value ? [`--${name}=${value}`] : []));
}

/** @param {Place} place */
function readArguments({ url, tenant, namespace, community, caFile, search }) {
  return ["read", ...options({ url, tenant, namespace, community, "ca-file": caFile, search })];
}

/** @param {Credentials} credentials */
function environment({ clientId = "", clientSecret = "" }) {
  return { ...process.env, WEIR_CLIENT_ID: clientId, WEIR_CLIENT_SECRET: clientSecret };
}

const MOST_WAITING_MESSAGES = 1000;

/** The running program. It is started by the first poll, and again after it has ended. */
class Reader {
  /** @param {() => import("node:child_process").ChildProcessWithoutNullStreams} start */
  constructor(start) {
    this.start = start;
    /** @type {((outcome: Outcome) => void)[]} */
    this.waiting = [];
    /** @type {import("node:child_process").ChildProcessWithoutNullStreams | undefined} */
    this.child = undefined;
  }

  /** @param {(outcome: Outcome) => void} answer */
  poll(answer) {
    if (this.waiting.length >= MOST_WAITING_MESSAGES) {
      answer({ crosser: { success: false, message: "too many messages are waiting for a poll" } });
      return;
    }
    this.waiting.push(answer);
    this.child ??= this.watch(this.start());
    this.child.stdin.write("{}\n");
  }

  /** @param {import("node:child_process").ChildProcessWithoutNullStreams} child */
  watch(child) {
    let message = "weir has ended";
    createInterface({ input: child.stderr }).on("line", (line) => (message = line));
    createInterface({ input: child.stdout }).on("line", (line) => {
      // A program that is killed can leave half a line. Its end then answers the message.
      try {
        const outcome = JSON.parse(line);
        this.waiting.shift()?.(outcome);
      } catch (error) {
        message = String(error);
      }
    });
    child.stdin.on("error", () => {});
    child.on("error", (error) => (message = `weir cannot be started: ${error.message}`));
    child.on("close", () => {
      this.child = undefined;
      for (const answer of this.waiting.splice(0)) answer({ crosser: { success: false, message } });
    });
    return child;
  }

  /** @param {() => void} done Called once the program has deleted its signup and ended. */
  close(done) {
    if (!this.child) return done();
    this.child.once("close", () => done()).kill("SIGTERM");
  }
}

/** @param {any} RED */
module.exports = (RED) => {
  const program = RED.settings.weirProgram ?? "weir";

  /** @this {any} @param {any} config */
  function WeirRead(config) {
    RED.nodes.createNode(this, config);
    this.url = config.url;
    const target = config.target || "data";
    /** @type {{id: string}[]} */
    const streams = config.streams ?? [];
    const command = [
      ...readArguments(config),
      ...streams.flatMap(({ id }) => options({ stream: id })),
      ...options({ "resource-file": config.resourceFile, "target-property": target }),
      ...(config.changeBroker === false
        ? ["--no-change-broker"]
        : options({ state: config.stateFile })),
      "--stdin",
    ];
    const reader = new Reader(() =>
      spawn(program, command, { env: environment(this.credentials ?? {}) }),
    );

    this.on(
      "input",
      (/** @type {any} */ msg, /** @type {Function} */ send, /** @type {Function} */ done) =>
        reader.poll((outcome) => {
          const { success, message, warnings = [] } = outcome.crosser;
          for (const warning of warnings) this.warn(warning);
          this.status(
            success
              ? { fill: "green", shape: "dot" }
              : { fill: "red", shape: "ring", text: message },
          );
          delete msg[target];
          delete msg[`${target}Removed`];
          send(Object.assign(msg, outcome));
          done();
        }),
    );
    this.on("close", (/** @type {() => void} */ done) => reader.close(done));
  }

  RED.nodes.registerType("weir-read", WeirRead, {
    credentials: { clientId: { type: "text" }, clientSecret: { type: "password" } },
  });

  // For the editor's picker. A stored secret goes only to the address that it was deployed with.
  RED.httpAdmin.post(
    "/weir-read/search",
    RED.auth.needsPermission("flows.write"),
    (/** @type {any} */ { body }, /** @type {any} */ reply) => {
      const deployed = RED.nodes.getNode(body.id);
      const stored = deployed?.url === body.url ? deployed?.credentials?.clientSecret : "";
      const env = environment({
        clientId: body.clientId,
        clientSecret: body.clientSecret || stored,
      });
      const limits = { timeout: 120_000, maxBuffer: 64 * 1024 * 1024 };
      execFile(
        program,
        [...readArguments(body), "--list"],
        { env, ...limits },
        (error, stdout, stderr) =>
          error
            ? reply.status(400).json({ message: stderr.trim() || error.message })
            : reply.type("json").send(stdout),
      );
    },
  );
};
