import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import releaseSync from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core';
import { z } from 'zod';
import {
  ANOTHER_WAY,
  type Delivery,
  OUT_OF_MEMORY,
  OUT_OF_TIME,
  SCRIPT_LIMITS,
  type ScriptJob,
  type ScriptProgress,
} from './messages.js';
import { PRELUDE } from './prelude.js';

/** Node's types have none of this. */
declare const WebAssembly: {
  Module: new (bytes: Buffer) => never;
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer };
};

const PAGES_PER_MB = 16;
const FIRST_MB = 16;
/** Well under the thread's own, whose overflow would tell no line. */
const STACK_BYTES = 256 * 1024;
const MOST_ARGUMENT_CHARACTERS = 1024 * 1024;

const wasmModule = new WebAssembly.Module(
  readFileSync(createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm')),
);

// A script can tamper with anything in its own world, the prelude's lists included.
const progressSchema = z.object({
  calls: z.array(z.object({ name: z.string().max(200), arguments: z.string() })),
  end: z.object({ as: z.enum(['returned', 'threw']), text: z.string(), logged: z.string() }).optional(),
});

/** QuickJS asks this thread for the time, and seeds its random numbers with it. */
let clock = 0;
Date.now = (): number => clock;

class Broken extends Error {}

/** One execution of a script, in a module of its own, since only that bounds all of its memory. */
export class Sandbox {
  delivered = 0;
  private callCount = 0;
  private spentMs = 0;
  private deadline = Infinity;
  private readonly driver: QuickJSHandle;

  private constructor(
    private readonly context: QuickJSContext,
    private readonly memory: { buffer: ArrayBuffer },
  ) {
    context.runtime.setMaxStackSize(STACK_BYTES);
    context.runtime.setInterruptHandler(() => performance.now() > this.deadline);
    this.driver = context.unwrapResult(context.evalCode(PRELUDE, 'prelude.js'));
  }

  static async open(seed: number): Promise<Sandbox> {
    const wasmMemory = new WebAssembly.Memory({
      initial: FIRST_MB * PAGES_PER_MB,
      maximum: SCRIPT_LIMITS.memoryMb * PAGES_PER_MB,
    });
    const variant = newVariant(releaseSync as unknown as QuickJSSyncVariant, { wasmModule, wasmMemory });
    const module = await newQuickJSWASMModuleFromVariant(variant);
    clock = seed;
    return new Sandbox(module.newContext(), wasmMemory);
  }

  get megabytes(): number {
    return this.memory.buffer.byteLength / 2 ** 20;
  }

  /** The script runs as far as it can after each delivery, so the same order always gives the same way. */
  advance({ start, deliveries }: ScriptJob): Exclude<ScriptProgress, 'lost'> {
    const startedAt = performance.now();
    this.deadline = startedAt + SCRIPT_LIMITS.seconds * 1000 - this.spentMs;
    const progress: Exclude<ScriptProgress, 'lost'> = { calls: [] };
    const runOn = (): void => {
      const { calls, end } = this.runJobs();
      progress.calls.push(...calls);
      progress.end = end;
    };
    try {
      if (start) this.begin(start);
      runOn();
      for (const delivery of deliveries) {
        if (progress.end) break;
        this.deliver(delivery);
        runOn();
      }
    } catch (error) {
      progress.end = {
        as: 'broken',
        text:
          error instanceof Broken
            ? error.message
            : (this.limitPassed() ?? 'It nests too deeply, or has broken its sandbox.'),
      };
    }
    this.spentMs += performance.now() - startedAt;
    return progress;
  }

  private begin({ code, now }: NonNullable<ScriptJob['start']>): void {
    clock = now;
    // On the script's first line, so that its lines keep their numbers.
    const compiled = this.context.evalCode(`(async function () {${code}\n})`, 'script.js', { type: 'global' });
    if (compiled.error) this.invoke('fail', compiled.error);
    else this.invoke('start', compiled.value);
  }

  private deliver({ index, now, text, isJson, code = '' }: Delivery): void {
    if (index >= this.callCount) throw new Broken(ANOTHER_WAY);
    const { context } = this;
    clock = now;
    this.delivered += 1;
    this.invoke(
      'deliver',
      context.newNumber(index),
      context.newString(text),
      context.newNumber(Number(isJson ?? false)),
      context.newString(code),
    );
  }

  private runJobs(): z.output<typeof progressSchema> {
    this.context.runtime.executePendingJobs().unwrap();
    const progress = progressSchema.parse(JSON.parse(this.invoke('take')));
    const passed = (progress.end?.as === 'threw' || performance.now() > this.deadline) && this.limitPassed();
    if (passed) throw new Broken(passed);
    this.callCount += progress.calls.length;
    if (this.callCount > SCRIPT_LIMITS.calls) throw new Broken(`It made over ${SCRIPT_LIMITS.calls} calls.`);
    if (progress.calls.some((call) => call.arguments.length > MOST_ARGUMENT_CHARACTERS))
      throw new Broken("A call's arguments were over 1 MB.");
    return progress;
  }

  private limitPassed(): string | undefined {
    if (performance.now() > this.deadline) return OUT_OF_TIME;
    // Memory grows in steps, so the last one may fail well short of the limit.
    return this.megabytes > SCRIPT_LIMITS.memoryMb * 0.8 ? OUT_OF_MEMORY : undefined;
  }

  private invoke(name: string, ...values: QuickJSHandle[]): string {
    const { context } = this;
    const result = context.unwrapResult(context.callMethod(this.driver, name, values));
    for (const value of values) value.dispose();
    return result.consume((handle) => context.getString(handle));
  }
}
