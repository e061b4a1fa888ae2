import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { KillableWork } from '#platform';
import { OUT_OF_MEMORY, OUT_OF_TIME, SCRIPT_LIMITS, type ScriptJob, type ScriptProgress } from './messages.js';

/** Executes models' scripts. A process is held only while one computes, and never while it waits for a call. */
@Injectable()
export class Scripts implements OnApplicationShutdown {
  private readonly work = new KillableWork<ScriptJob, ScriptProgress>({
    module: 'libs/tools/src/scripts/script-work.js',
    processes: 4,
    idleSeconds: 60,
    // The sandbox keeps its own limits. These are for one long built-in call, which it can't interrupt.
    seconds: SCRIPT_LIMITS.seconds + 1,
    memoryMb: 4 * SCRIPT_LIMITS.memoryMb,
    // Its memory would come back only with some later collection.
    isReusable: (_, progress) => progress === 'lost' || !(progress.end && progress.isLarge),
  });

  /** The executions whose process has ended under them, as when the system runs out of memory. */
  private readonly cutOff = new WeakSet<object>();

  onApplicationShutdown(): void {
    this.work.close();
  }

  /** `execution` stands for the script in all of its jobs. */
  async advance(userId: string, execution: object, job: ScriptJob, signal: AbortSignal): Promise<ScriptProgress> {
    const answer = await this.work.run(userId, job, signal, execution).catch(() => signal.throwIfAborted());
    if (!answer) {
      if (this.cutOff.has(execution)) return { calls: [], end: { as: 'broken', text: 'Its process ended twice.' } };
      this.cutOff.add(execution);
      return 'lost';
    }
    if ('result' in answer) return answer.result;
    return { calls: [], end: { as: 'broken', text: answer.exceeded === 'time' ? OUT_OF_TIME : OUT_OF_MEMORY } };
  }
}
