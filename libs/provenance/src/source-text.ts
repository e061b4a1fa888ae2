import type { Source, Step, Turn } from '#runs';

/** A text that can vouch for values. A source of any kind is fed to the index as one of these. */
export interface SourceText {
  text: string;
  source: Source;
  /** When its turn began, which is the day that its "tomorrow" follows. */
  saidAt?: Date;
  /** The tool whose own result this is, for source rules. */
  tool?: string;
  /** For what a model's own code has made, which could spell any identifier. */
  isOnlyForFigures?: boolean;
  /** What the model sent to get this text, which is therefore no source for anything in it. */
  echoOf?: string;
}

/** A turn, with the texts that came with its message, such as those of attached files. */
export type SourceTurn = Pick<Turn, 'id' | 'turn' | 'user_message' | 'outcome' | 'began_at' | 'author'> & {
  steps: readonly Step[];
  brought?: SourceText[];
};

/** All that provenance needs to know of a run. */
export interface TracedRun {
  userId: string;
  /** Names the session's history. It must change whenever a turn is taken out of that. */
  historyKey: string;
  /** The earliest turn that is a source. */
  firstTurn: number;
  /** The run itself. Its steps may grow. */
  own: SourceTurn;
  /** Ended turns with their calls and results, however long ago. */
  readTurns: (first: number, last: number) => Promise<SourceTurn[]>;
  prompt: string | null;
  /** What else only this run was told, such as the date and its memories. Of two, the later is cited. */
  given: SourceText[];
  /** The run that handed this one its work, with its steps until then. Its sources count here too. */
  readParent?: () => Promise<TracedRun | undefined>;
}
