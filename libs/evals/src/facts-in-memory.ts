import type { RunFacts } from '#engine';
import type { Turn } from '#runs';

type Given = 'run' | 'spec' | 'user' | 'beganAt' | 'history' | 'files' | 'toolFiles' | 'brought';

/** The rest of a run's facts, where nothing is stored but `turns`, the session's earlier ones. */
export function factsInMemory(turns: Turn[]): Omit<RunFacts, Given> {
  const turnBefore = (turns[0]?.turn ?? 1) - 1;
  return {
    session: { summary: null, cut_turn: turnBefore, cleared_turn: turnBefore, replacing_turn: 0 },
    recall: () => Promise.resolve({ memories: [], earlierMemories: [] }),
    cut: () => Promise.resolve(null),
    replacedCalls: [],
    read: (query) => query(),
    readTurns: (first, last) => Promise.resolve(turns.filter(({ turn }) => turn >= first && turn <= last)),
    readBackgroundState: () => Promise.resolve({ pending: new Map<string, string>(), resultsInARow: 0 }),
    readDoubtfulRuns: () => Promise.resolve([]),
    hasEarlyResult: () => Promise.resolve(false),
  };
}
