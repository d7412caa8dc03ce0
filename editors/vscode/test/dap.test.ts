// Tests "clinic dap" from launch to exit. "make test-editors" builds what this needs.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { Editor, root } from "./editor";

const sortSource = path.join(root, "examples/radixsort/sort.cl");
const radixsort = { program: path.join(root, "build/radixsort"), args: [sortSource] };

const files = {
  "k.sim": "k.cl\nk\n8 1 1\n4 1 1\n<size=32 fill=0 dump>\n",
  "k.cl": `typedef struct { int id; float2 at; } Spot;
int twice(int n) {
    return 2 * n;
}
kernel void k(global int *out) {
    local int tile[4];
    int id = get_global_id(0);
    Spot spot = {id, (float2)(1, 2)};
    /* é😀 */ int value = twice(id);
    tile[id % 4] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = tile[3 - id % 4] + spot.id - id;
}
`,
  "spin.sim": "spin.cl\nspin\n1 1 1\n1 1 1\n<size=8 fill=0>\n",
  // It counts its tries in memory. A loop that changed nothing would stop by itself, as one that waits for ever.
  "spin.cl": "kernel void spin(volatile global uint *flag) {\n    while (flag[0] == 0) flag[1]++;\n}\n",
};
const launchFile = { program: "k.sim" };

test("a breakpoint, variables, steps in both directions, and the program's end", async (t) => {
  const editor = await Editor.open(t);
  const [pending] = await editor.breakAt(sortSource, { line: 14, condition: "workitem 133 if step == 2" });
  assert.equal(pending.verified, false);
  const changed = editor.waitForEvent("breakpoint");
  const stop = await editor.stops("breakpoint", () => editor.run({ ...radixsort, args: [sortSource, "--mended"] }));
  assert.equal((await changed).body.breakpoint.verified, true);
  assert.deepEqual(stop.hitBreakpointIds, [pending.id]);
  assert.deepEqual(editor.places(), ["padded_scan:14", "rank_by_bit:22", "rank_keys:29", "sort:68", "main:104"]);
  assert.equal(editor.frames[0].source?.path, sortSource);

  const { threads } = (await editor.threadsRequest()).body;
  assert.equal(threads.length, 128);
  assert.equal(threads.find((thread) => thread.id === editor.thread)?.name, "work-item (133)");
  const locals = await editor.children(await editor.scope("Locals"));
  assert.deepEqual([locals.at.value, locals.at.type, locals.step.value], ["6", "uint", "2"]);
  assert.equal((await editor.evaluate("bit", "hover", 2)).result, "0");

  assert.equal(await editor.move("stepBack"), "padded_scan:13");
  await editor.breakAt(sortSource);
  assert.equal(await editor.move("next"), "padded_scan:14");
  assert.equal(await editor.move("stepOut"), "rank_by_bit:22");

  assert.equal(await editor.exits(() => editor.continueRequest({ threadId: editor.thread })), 0);
  assert.equal(editor.output.stdout, "4096 keys sorted\n");
  assert.match(editor.output.stderr, /no errors/);
});

test("a finding is an exception, and terminate leaves no process", async (t) => {
  const editor = await Editor.open(t);
  await editor.setExceptionBreakpointsRequest({ filters: ["errors"] });
  await editor.stops("exception", () => editor.run(radixsort));
  assert.equal(editor.places()[0], "padded_scan:11");
  assert.equal(await editor.value("at"), "128");
  const { body } = await editor.exceptionInfoRequest({ threadId: editor.thread });
  assert.equal(body.exceptionId, "out-of-bounds");
  assert.match(body.description ?? "", /write of 4 bytes to __local argument 'sums'/);
  assert.equal(await editor.exits(() => editor.terminateRequest()), 66);
  assert.equal(editor.programLives(), false);
});

test("an editor that goes away leaves no process", async (t) => {
  const editor = await Editor.open(t, files);
  await editor.stops("entry", () => editor.run({ program: "spin.sim", stopOnEntry: true }));
  await editor.hangUp();
  assert.equal(editor.programLives(), false);
  assert.deepEqual(fs.readdirSync(editor.directory).filter((name) => name.startsWith("clinic-run-")), []);
});

test("findings do not stop a run without the filter, or without debugging", async (t) => {
  const filtered = await Editor.open(t);
  await filtered.setExceptionBreakpointsRequest({ filters: [] });
  assert.equal(await filtered.exits(() => filtered.run(radixsort)), 66);
  assert.match(filtered.output.stderr, /sort.cl:11:\d+: error: out-of-bounds write/);

  const plain = await Editor.open(t);
  assert.equal(await plain.exits(() => plain.run({ ...radixsort, noDebug: true, flags: ["--error-exitcode", "9"] })), 9);
});

test("a page has its timeline", async (t) => {
  const editor = await Editor.open(t, files);
  assert.equal(await editor.exits(() => editor.run({ ...launchFile, flags: ["--report", "run.html"] })), 0);
  assert.ok(fs.readFileSync(path.join(editor.directory, "run.html"), "utf8").includes('<section id="timeline">'));
});

test("function breakpoints, hit counts, and steps of another thread", async (t) => {
  const editor = await Editor.open(t, files);
  await editor.setFunctionBreakpointsRequest({ breakpoints: [{ name: "twice", hitCondition: "== 2" }] });
  await editor.stops("function breakpoint", () => editor.run(launchFile));
  assert.equal(await editor.value("n"), "1");
  const caller = editor.frames[1];
  const line = files["k.cl"].split("\n")[caller.line - 1];
  assert.match(line.slice(caller.column - 1), /^twice\(id\)/, "columns count UTF-16 code units");

  const { threads } = (await editor.threadsRequest()).body;
  assert.equal(await editor.move("stepOut", "step", threads[2].id), "k:9");
  assert.equal(await editor.value("id"), "2");
  for (const line of [10, 11, 12]) {
    assert.equal(await editor.move("next"), `k:${line}`);
  }
  assert.match((await editor.evaluate("across value", "repl")).result, /\(3, 0, 0\) +6/);
  assert.match((await editor.evaluate("info workitems", "repl")).result, /^\* \(2, 0, 0\) +paused in k, k.cl:12$/m);

  await editor.stops("goto", () => editor.evaluate("workitem 6", "repl"));
  assert.ok(threads.every((thread) => thread.id !== editor.thread), "another work-item is another thread");
  assert.equal(await editor.value("get_group_id(0)"), "1");
  assert.equal(await editor.move("next"), "k:8");
  assert.equal(await editor.move("next"), "k:9");
  assert.equal(await editor.move("stepIn"), "twice:3");
});

test("structured values, pages, assignments and memory", async (t) => {
  const editor = await Editor.open(t, files);
  await editor.breakAt(path.join(editor.directory, "k.cl"), { line: 12, condition: "id == 0" });
  await editor.stops("breakpoint", () => editor.run(launchFile));
  const { spot } = await editor.children(await editor.scope("Locals"));
  const { at } = await editor.children(spot.variablesReference);
  assert.equal(await editor.value(`${at.evaluateName}.y`), "2");

  const { tile } = await editor.children(await editor.scope("Local memory"));
  assert.equal(tile.indexedVariables, 4);
  const page = await editor.children(tile.variablesReference, { filter: "indexed", start: 2, count: 2 });
  assert.deepEqual(Object.keys(page), ["[2]", "[3]"]);
  assert.deepEqual(await editor.children(tile.variablesReference, { filter: "named" }), {});
  const set = await editor.setVariableRequest({ variablesReference: tile.variablesReference, name: "[3]", value: "40 + id + 2" });
  assert.equal(set.body.value, "42");
  await editor.customRequest("setExpression", { expression: "spot.id", value: "100", frameId: editor.frames[0].id });
  assert.equal((await editor.evaluateRequest({ expression: "tile[3]", format: { hex: true } })).body.result, "0x2a");

  const memory = await editor.customRequest("readMemory", { memoryReference: tile.memoryReference, offset: 8, count: 12 });
  assert.deepEqual([...Buffer.from(memory.body.data, "base64")], [4, 0, 0, 0, 42, 0, 0, 0]);
  assert.equal(memory.body.unreadableBytes, 4);

  assert.equal(await editor.exits(() => editor.continueRequest({ threadId: editor.thread })), 0);
  assert.match(editor.output.stdout, /out\[0\] = 142\n/);
});

test("a data breakpoint finds the writer, forwards and backwards", async (t) => {
  const editor = await Editor.open(t, files);
  await editor.stops("entry", () => editor.run({ ...launchFile, stopOnEntry: true }));
  const refused = await editor.dataBreakpointInfoRequest({ name: "1 + 1" });
  assert.equal(refused.body.dataId, null);
  const { dataId } = (await editor.dataBreakpointInfoRequest({ name: "out[5]" })).body;
  const set = await editor.setDataBreakpointsRequest({ breakpoints: [{ dataId: dataId ?? assert.fail("out[5] cannot be watched") }] });
  assert.equal(set.body.breakpoints[0].verified, true);

  assert.equal(await editor.move("continue", "data breakpoint"), "k:12");
  assert.deepEqual([await editor.value("id"), await editor.value("out[5]")], ["5", "12"]);
  assert.match(editor.output.console, /writes out\[5\]: 0 becomes 12/);
  assert.equal(await editor.move("next"), "k:13");
  assert.equal(await editor.move("next"), "(ended):0");
  assert.equal(await editor.move("reverseContinue", "data breakpoint"), "k:12");
  assert.deepEqual([await editor.value("id"), await editor.value("out[5]")], ["5", "0"]);
});

test("a kernel's name stops once, and a private variable is watched while it lives", async (t) => {
  const editor = await Editor.open(t, files);
  await editor.setFunctionBreakpointsRequest({ breakpoints: [{ name: "k" }, { name: "twice", condition: "launch 2" }] });
  await editor.stops("function breakpoint", () => editor.run({ ...launchFile, flags: ["--build-options=-DTEN=10"] }));
  assert.equal(await editor.value("mad24(TEN, TEN, 1),x"), "0x65");
  assert.match((await editor.evaluate("ptype Spot", "repl")).result, /^ +float2 at;$/m);
  assert.equal(await editor.move("next"), "k:8");
  assert.equal(await editor.move("next"), "k:9");
  assert.equal(await editor.move("next"), "k:10");
  const { dataId } = (await editor.dataBreakpointInfoRequest({ name: "spot.id" })).body;
  const watch = { dataId: dataId ?? assert.fail("spot.id cannot be watched"), accessType: "read" as const };
  await editor.setDataBreakpointsRequest({ breakpoints: [watch] });
  assert.equal(await editor.move("continue", "data breakpoint"), "k:12");
  const removed: string[] = [];
  editor.on("breakpoint", ({ body }: DebugProtocol.BreakpointEvent) => removed.push(body.reason));
  assert.equal(await editor.exits(() => editor.continueRequest({ threadId: editor.thread })), 0);
  assert.deepEqual(removed, ["removed"]);
});

test("a finding about the host stops it in its own frames", async (t) => {
  const editor = await Editor.open(t);
  await editor.setExceptionBreakpointsRequest({ filters: ["errors"] });
  await editor.stops("exception", () => editor.run({ ...radixsort, flags: ["--limit=max_group_size=64"] }));
  assert.equal(editor.frames[0].source?.name, "main.c");
  assert.deepEqual((await editor.scopesRequest({ frameId: editor.frames[0].id })).body.scopes, []);
  assert.match((await editor.exceptionInfoRequest({ threadId: editor.thread })).body.description ?? "", /clEnqueue/);
  assert.notEqual(await editor.exits(() => editor.continueRequest({ threadId: editor.thread })), 0);
});

test("a logpoint does not stop", async (t) => {
  const editor = await Editor.open(t, files);
  await editor.breakAt(path.join(editor.directory, "k.cl"), { line: 10, condition: "id > 5", logMessage: "{id} has {value}" });
  assert.equal(await editor.exits(() => editor.run(launchFile)), 0);
  assert.equal(editor.output.console, "6 has 12\n7 has 14\n");
});

test("pause stops a kernel that spins", async (t) => {
  const editor = await Editor.open(t, files);
  await editor.run({ program: "spin.sim" });
  const { threads } = (await editor.threadsRequest()).body;
  await editor.stops("pause", () => editor.pauseRequest({ threadId: threads[0].id }));
  assert.deepEqual(editor.places(), ["spin:2"]);
  for (let round = 0; round < 10; round++) {
    // The pause may overtake the motion on its way to the kernel.
    const thread = { threadId: editor.thread };
    await editor.stops("pause", () => Promise.all([editor.continueRequest(thread), editor.pauseRequest(thread)]));
  }
  await editor.evaluate("*flag = 1", "repl");
  assert.equal(await editor.exits(() => editor.continueRequest({ threadId: editor.thread })), 0);
});

test("an editor on Windows that counts from 0", async (t) => {
  const editor = await Editor.open(t, files, { linesStartAt1: false, columnsStartAt1: false });
  await editor.breakAt("c:\\work\\k.cl", { line: 2 });
  await editor.stops("breakpoint", () => editor.run({ ...launchFile, pathMap: { [editor.directory]: "C:\\work" } }));
  const [{ source, line }] = editor.frames;
  assert.deepEqual([source?.path, line], ["C:\\work\\k.cl", 2]);
});

test("the program gets its directory and environment, and no input", async (t) => {
  const editor = await Editor.open(t);
  const script = 'cat; echo "$PWD $ADDED ${HOME-unset}"; exit 3';
  assert.equal(await editor.exits(() => editor.run({ program: "sh", args: ["-c", script], cwd: "/", env: { ADDED: "é", HOME: null } })), 3);
  assert.equal(editor.output.stdout, "/ é unset\n");
});

test("mistakes are refused, and lose nothing", async (t) => {
  const editor = await Editor.open(t, files);
  await assert.rejects(editor.launchRequest({}), /needs a "program"/);
  await assert.rejects(editor.run({ program: "./missing" }), /missing does not exist/);
  await assert.rejects(editor.run({ program: "k.cl" }), /k.cl is only the kernels/);
  await assert.rejects(editor.run({ ...launchFile, flags: ["--checks", "bonds"] }), /bonds/);
  await assert.rejects(editor.run({ ...launchFile, args: "one" }), /arguments are wrong/);
  await assert.rejects(editor.customRequest("disassemble"), /does not support/);
  await assert.rejects(editor.nextRequest({ threadId: 1 }), /not running/);

  await editor.stops("entry", () => editor.run({ ...launchFile, stopOnEntry: true }));
  await assert.rejects(editor.evaluate("nothing"), /nothing/);
  await assert.rejects(editor.stackTraceRequest({ threadId: 99 }), /no thread 99/);
  await assert.rejects(editor.variablesRequest({ variablesReference: 99 }), /no variablesReference 99/);
  const wrong: DebugProtocol.SourceBreakpoint[] = [{ line: 9, condition: "id ==" }, { line: 9, condition: "workitem 1 2 3 4" }, { line: 0 }];
  const breakpoints = await editor.breakAt(path.join(editor.directory, "k.cl"), ...wrong, { line: 10 });
  assert.deepEqual(breakpoints.map((breakpoint) => breakpoint.verified), [false, false, false, true]);
  assert.equal(await editor.move("continue", "breakpoint"), "k:10");
});
