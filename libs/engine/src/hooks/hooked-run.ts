import { DoneBefore, type Journal, type RecalledMemory } from '#agent';
import type { Config } from '#config';
import type { Provenance, RunProvenance } from '#provenance';
import type { SchemaChecker, ToolDefinition } from '#tools';
import { TeamFunctions } from '../functions/team-functions.js';
import type { RunFacts } from '../run-facts.js';
import { tracedRunOf } from './traced-run.js';

/** What a run's hooks share. */
export class HookedRun {
  /** Those that the model is told of. */
  memories: RecalledMemory[] = [];
  readonly functions: TeamFunctions;
  private followed?: RunProvenance;

  constructor(
    readonly facts: RunFacts,
    private readonly tools: ToolDefinition[],
    readonly journal: Journal,
    readonly services: { provenance: Provenance; schemas: SchemaChecker; config: Config },
  ) {
    this.functions = new TeamFunctions(facts, services.config, journal.signal);
  }

  get provenance(): RunProvenance {
    if (this.followed) return this.followed;
    const { facts, journal, memories } = this;
    const replacedCalls = new DoneBefore(facts.replacedCalls, this.tools).sources;
    const traced = tracedRunOf({ ...facts, steps: journal.steps, memories, replacedCalls });
    return (this.followed = this.services.provenance.follow(traced, journal.signal));
  }

  /** `isStored` says that every step of the run is in the database. */
  close(isStored: boolean): void {
    this.followed?.close(isStored);
  }
}
