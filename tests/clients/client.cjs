// Drives `gin mcp` with the official TypeScript SDK, in a project whose test notes its process and never ends.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function until(holds) {
  while (!holds()) await sleep(50);
}

async function endlessWorker() {
  await until(() => fs.existsSync("begun"));
  const worker = Number(fs.readFileSync("begun", "utf8"));
  fs.rmSync("begun");
  return worker;
}

function isGone(worker) {
  try {
    return !process.kill(worker, 0);
  } catch {
    return true;
  }
}

async function main() {
  const args = ["mcp", "--release=11", "--allow-external", "--answer-within=2s"];
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.argv[2], args, env: process.env }));
  const call = (name, args, options) => client.callTool({ name, arguments: args }, undefined, options);
  const refusal = async (name, args) => {
    let result = await call(name, args);
    while (result.structuredContent?.job) result = await call("wait", { job: result.structuredContent.job });
    assert.ok(result.isError);
    return result.content[0].text;
  };

  await assert.rejects(call("improve", {}), /no tool/);
  assert.match(await refusal("diagnose", {}), /missing field `method`/);
  assert.match(await refusal("judge", { patch: "" }), /unknown field `patch`/);
  assert.match(await refusal("wait", { job: "none" }), /no job/);
  assert.match(await refusal("judge", { diff: "faster, please" }), /not a unified diff/);

  const { job } = (await call("hotspots", {})).structuredContent;
  const first = await endlessWorker();
  assert.equal((await call("wait", { job })).structuredContent.job, job);
  await assert.rejects(call("wait", { job }, { signal: AbortSignal.timeout(500) }));
  await until(() => isGone(first));
  assert.match(await refusal("diagnose", { method: "org.example.blog.Slugs.off" }), /Slugs\.of/);

  await call("hotspots", {});
  const second = await endlessWorker();
  await client.close();
  await until(() => isGone(second));
}

main();
