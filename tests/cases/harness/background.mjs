import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { connect, steps, until, wsfs } from "./client.mjs";

const top = wsfs("fork", "a");
wsfs("fork", "b");
const agent = await connect("--workspace", "a");
const start = async (command, more, by = agent) =>
  Number((await by.ok("start", { command, ...more })).match(/id (\d+)/)[1]);
const read = (id, more) => agent.ok("read_output", { id, wait: 50, ...more });
const exists = (name) => fs.existsSync(`${top}/${name}`);

// The server writes a file for each request, in between the writes of the calls.
fs.writeFileSync(
  `${top}/src/server.py`,
  `import socket
listener = socket.create_server(("127.0.0.1", 8000))
print("ready", end="", flush=True)
while True:
    peer = listener.accept()[0]
    name = peer.recv(99).decode().strip()
    open(name + ".log", "w").close()
    peer.sendall(b"hello")
    peer.close()`,
);
const server = await start("python3 server.py", { directory: "src" });
assert.equal(await read(server), "ready\n[still running]");
assert.equal(await agent.ok("read_output", { id: server }), "[still running]");
const ask = (name) => `touch ${name}.1 && exec 3<>/dev/tcp/127.0.0.1/8000 && echo ${name} >&3 && cat <&3 && touch ${name}.2`;
for (const name of ["one", "two"])
  assert.equal(await agent.ok("run", { command: ask(name) }), "hello\n[exit status 0]");
const writer = (path) => steps("a").find((step) => step.paths.includes(path));
assert.deepEqual(writer("one.1").paths, ["one.1", "one.2"]);
assert.deepEqual(writer("two.1").paths, ["two.1", "two.2"]);
assert.match(writer("src/two.log").command, /python3 server.py$/);
assert(steps("a").some((step) => step.command === "mcp start python3 server.py"));

const other = await connect();
await other.refused("run", { workspace: "b", command: ask("three") }, /refused/);
await other.refused("stop", { id: server }, /no background command.*running: none/);
await agent.refused("start", { workspace: "b", command: "true" }, /no workspace 'b'/);
await agent.refused("start", { command: "true", directory: ".." }, /outside the workspace/);
await agent.refused("read_output", { id: 99 }, /running: 1 \(python3 server.py\)/);

// Other calls pass a read that waits, and it sees the end.
const waiting = read(server);
await agent.ok("list", {});
assert.equal(await agent.ok("stop", { id: server }), "[stopped]");
assert.equal(await waiting, "[stopped]");
await agent.refused("run", { command: ask("four") }, /refused/);

// Returns all that is left, without the lines that the server adds.
async function readAll(id) {
  for (let all = ""; ; ) {
    const { text } = await agent.call("read_output", { id, wait: 50 });
    const [, piece, state] = text.match(/^(.*)\[([^[]*)\]$/s);
    assert(Buffer.byteLength(piece) < 33000);
    all += piece;
    if (!/running|more bytes/.test(state)) return { all, state };
  }
}
const peek = await readAll(await start(`cat ${process.env.HOME}/file`));
assert.match(peek.all, /No such file/);
assert.equal(peek.state, "exit status 1");
const euros = await readAll(await start("printf '€%.0s' {1..50000}; printf '\\342\\202'; sleep 0.3; printf '\\254'"));
assert.equal(euros.all.replaceAll("\n", ""), "€".repeat(50001));

const flood = async (name) => {
  const id = await start(`seq 3000000; touch ${name}`);
  await until(() => exists(name), "the output");
  await until(() => !JSON.parse(wsfs("list", "--json"))[0].running.length, "the command to end");
  return id;
};
const kept = await readAll(await flood("flooded"));
assert.match(kept.all, /^\[\d+ bytes left out\]\n.*\n3000000\n$/s);
assert(kept.all.length > 1 << 20 && kept.all.length < 1.1 * (1 << 20));
assert.match(await read(await flood("again"), { latest: true }), /^\[\d+ bytes left out\]\n.*\n3000000\n\[[^;]*\]$/s);

wsfs("fork", "c");
spawnSync("git", ["config", "wsfs.sandbox.forward", "nonsense"]);
const unable = await start("true", { workspace: "c" }, other);
await other.refused("read_output", { id: unable, wait: 50 }, /could not run: .*nonsense/);
spawnSync("git", ["config", "--unset", "wsfs.sandbox.forward"]);

// The oldest that have ended are forgotten, and those that run are not.
const hold = (name) => `flock ${name} sh -c 'touch ${name}.held; sleep 600'`;
const isFree = (name) => spawnSync("flock", ["-n", `${top}/${name}`, "true"]).status === 0;
const names = [...Array(8).keys()].map((n) => `lock${n}`);
const first = await start(hold(names[0]));
for (let n = 0; n < 32; n++) await read(await start("true"));
await agent.refused("read_output", { id: server }, /no background command/);
for (const name of names.slice(1)) await start(hold(name));
await agent.refused("start", { command: "true" }, /8 commands run in the background already/);
await until(() => names.every((name) => exists(`${name}.held`)), "the commands to start");
await agent.ok("stop", { id: first });
assert.deepEqual(names.filter(isFree), [names[0]]);
await agent.close();
await until(() => names.every(isFree), "the commands to end with their server");

await start(hold("orphan"), { workspace: "a" }, other);
await until(() => exists("orphan.held"), "the command to start");
process.kill(other.client.transport.pid, "SIGKILL");
await until(() => isFree("orphan"), "the command to end with its killed server");
