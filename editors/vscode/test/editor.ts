// Microsoft's protocol client, with the steps that an editor takes again and again.
import assert from "node:assert/strict";
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import type { TestContext } from "node:test";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import type { DebugProtocol } from "@vscode/debugprotocol";

export const root = path.resolve(__dirname, "../../../..");

export class Editor extends DebugClient {
  readonly output: Record<string, string> = {};
  /** The thread of the latest stop, and its calls. */
  thread = 0;
  frames: DebugProtocol.StackFrame[] = [];
  private pid?: number;

  private constructor(readonly directory: string) {
    const env = { ...process.env, CLINIC_OPTIONS: "", XDG_CACHE_HOME: path.join(directory, "cache"), TMPDIR: directory };
    super(process.env.CLINIC ?? path.join(root, "bin/clinic"), "dap", "clinic", { env, cwd: directory }, true);
    this.defaultTimeout = 60_000;
    this.on("output", ({ body }: DebugProtocol.OutputEvent) => {
      const category = body.category ?? "console";
      this.output[category] = (this.output[category] ?? "") + body.output;
    });
    this.on("process", ({ body }: DebugProtocol.ProcessEvent) => (this.pid = body.systemProcessId));
  }

  /** Starts an adapter in a new directory that holds the files. */
  static async open(t: TestContext, files: Record<string, string> = {}, client: object = {}): Promise<Editor> {
    const editor = new Editor(fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "clinic-dap-"))));
    for (const [name, text] of Object.entries(files)) {
      fs.writeFileSync(path.join(editor.directory, name), text);
    }
    await editor.start();
    t.after(async () => {
      if (editor.adapter().exitCode === null) {
        await editor.stop();
      }
      fs.rmSync(editor.directory, { recursive: true });
    });
    await Promise.all([editor.waitForEvent("initialized"), editor.initializeRequest({ adapterID: "clinic", ...client })]);
    return editor;
  }

  private adapter(): ChildProcess {
    return this["_adapterProcess"];
  }

  /** Closes the adapter's input without a word, and waits for its end. */
  async hangUp(): Promise<void> {
    this.adapter().stdin?.end();
    await once(this.adapter(), "exit");
  }

  async run(configuration: object): Promise<void> {
    await Promise.all([this.launchRequest(configuration), this.configurationDoneRequest()]);
  }

  async breakAt(file: string, ...breakpoints: DebugProtocol.SourceBreakpoint[]): Promise<DebugProtocol.Breakpoint[]> {
    return (await this.setBreakpointsRequest({ source: { path: file }, breakpoints })).body.breakpoints;
  }

  /** Makes a request, and waits for the stop that must follow it. */
  async stops(reason: string, request: () => Promise<unknown>): Promise<DebugProtocol.StoppedEvent["body"]> {
    const [{ body }] = await Promise.all([this.waitForEvent("stopped"), request()]);
    assert.equal(body.reason, reason, JSON.stringify(this.output));
    this.thread = body.threadId;
    this.frames = (await this.stackTraceRequest({ threadId: this.thread })).body.stackFrames;
    return body;
  }

  /** Makes a request that moves a thread, and returns the place where it stops. */
  async move(command: string, reason = "step", threadId = this.thread): Promise<string> {
    await this.stops(reason, () => this.customRequest(command, { threadId }));
    return this.places()[0];
  }

  /** Makes a request, and returns the status with which the program then ends. */
  async exits(request: () => Promise<unknown>): Promise<number> {
    const [{ body }] = await Promise.all([this.waitForEvent("exited"), this.waitForEvent("terminated"), request()]);
    return body.exitCode;
  }

  programLives(): boolean {
    return fs.existsSync(`/proc/${this.pid ?? assert.fail("no event has named the process")}`);
  }

  places(): string[] {
    return this.frames.map((frame) => `${frame.name}:${frame.line}`);
  }

  async evaluate(expression: string, context = "watch", depth = 0): Promise<DebugProtocol.EvaluateResponse["body"]> {
    return (await this.evaluateRequest({ expression, context, frameId: this.frames[depth].id })).body;
  }

  async value(expression: string): Promise<string> {
    return (await this.evaluate(expression)).result;
  }

  async scope(name: string): Promise<number> {
    const { scopes } = (await this.scopesRequest({ frameId: this.frames[0].id })).body;
    return scopes.find((scope) => scope.name === name)?.variablesReference ?? assert.fail(`no scope ${name}`);
  }

  async children(variablesReference: number, page: object = {}): Promise<Record<string, DebugProtocol.Variable>> {
    const { variables } = (await this.variablesRequest({ variablesReference, ...page })).body;
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }
}
