// Calls every tool of the server in its arguments, with the official TypeScript client.
const assert = require("node:assert")
const { Client } = require("@modelcontextprotocol/sdk/client/index.js")
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js")

const calls = [
  ["list_peers", {}, /"name":"peer"/],
  ["send_message", { to: "peer", message: "hello there" }, /delivered|queued/],
  ["wait_for_peer", { peer: "peer" }, /"timedOut":false/],
  ["read_screen", { peer: "peer", lines: 50 }, /hello there/],
  ["list_tasks", {}, /"tasks":\[\]/],
  ["add_task", { title: "one", detail: "more" }, /"id":1/],
  ["claim_task", { id: 1 }, /"owner":"me"/],
  ["release_task", { id: 1 }, /"state":"open"/],
  ["claim_task", {}, /"id":1/],
  ["add_note", { id: 1, text: "half way" }, /half way/],
  ["lock_paths", { paths: ["src"] }, /"src":"me"/],
  ["unlock_paths", {}, /"locks":\{\}/],
  ["complete_task", { id: 1, result: "fine" }, /"state":"done"/],
]

async function main([command, ...args]) {
  const client = new Client({ name: "test", version: "1" })
  await client.connect(new StdioClientTransport({ command, args, env: process.env }))
  try {
    const { tools } = await client.listTools()
    assert.deepStrictEqual(new Set(tools.map((t) => t.name)), new Set(calls.map(([name]) => name)))
    for (const [name, input, want] of calls) {
      const result = await client.callTool({ name, arguments: input })
      assert.ok(!result.isError, JSON.stringify(result))
      assert.match(JSON.stringify(result.structuredContent), want)
    }
  } finally {
    await client.close()
  }
}
main(process.argv.slice(2))
