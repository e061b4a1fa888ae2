import { Injectable } from '@nestjs/common';
import { ModelCaller } from '#llm';
import { FILE_TOOLS } from '#tools';
import { askModel } from './ask-model.js';
import { Dispatcher } from './calls/dispatcher.js';
import { DoneBefore } from './calls/done-before.js';
import { type Hook, Hooks } from './hook.js';
import type { Brief, Journal } from './ports.js';
import type { Program, Run } from './program.js';
import { ReAct } from './programs/react.js';
import { SingleCall } from './programs/single-call.js';
import { WorkflowProgram } from './programs/workflow.js';

function programFor(run: Run): Program {
  const { input } = run.brief;
  switch (input.kind) {
    case 'turn':
      return new ReAct(run, input);
    case 'call':
      return new SingleCall(run, input.call);
    case 'workflow':
      return new WorkflowProgram(run, input);
  }
}

@Injectable()
export class Agent {
  constructor(private readonly models: ModelCaller) {}

  /**
   * Takes a run from wherever its journal stands until it ends or parks. `modelSignal` stops only model calls and queued calls, so
   * that a worker which is shutting down still finishes its tools.
   */
  async run(brief: Brief, journal: Journal, hookList: Hook[], modelSignal: AbortSignal): Promise<void> {
    const hooks = new Hooks(hookList);
    const prepared = await hooks.prepare();
    const run: Run = {
      brief: { ...brief, ...prepared },
      journal,
      hooks,
      doneBefore: new DoneBefore(brief.replacedCalls, [...FILE_TOOLS, ...brief.tools]),
      envelope: { thought: brief.spec.thought, grounding: prepared.grounding },
    };
    const program = programFor(run);
    const dispatcher = new Dispatcher(run, modelSignal);

    await dispatcher.noteSignIns();
    try {
      for (;;) {
        const next = await program.next();
        switch (next.to) {
          case 'ask':
            await askModel(this.models, run, next, modelSignal);
            break;
          case 'call':
            if (!(await dispatcher.advance(next))) return await journal.park();
            break;
          case 'end':
            if (await journal.end(next.ending)) return;
        }
      }
    } finally {
      // A failure ends the run, but not before the results of its running tools are known.
      await dispatcher.finish();
    }
  }
}
