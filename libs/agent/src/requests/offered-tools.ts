import type { ToolSpec } from '#llm';
import { offerTool, toolsFoundIn } from '#tools';
import type { Run } from '../program.js';
import { ASK_USER } from '../programs/questions.js';

/** Gives the tools of a run's next request. Those that were found come last, so that the rest stays in the provider's cache. */
export function offeredTools({ brief, journal, envelope }: Run): () => ToolSpec[] {
  const { tools, hiddenTools, earlierSearches = [], history } = brief;
  const always = tools.filter(({ name }) => !hiddenTools.has(name)).map((tool) => offerTool(tool, envelope));
  if (brief.spec.askUser) always.push(offerTool(ASK_USER, { ...envelope, grounding: 'off' }));
  if (!hiddenTools.size) return () => always;
  const earlier = [...earlierSearches, ...history.flatMap(({ steps }) => steps)];
  let offered = always;
  let readAt = -1;
  return () => {
    if (readAt === journal.steps.length) return offered;
    readAt = journal.steps.length;
    const names = toolsFoundIn([...earlier, ...journal.steps]).filter((name) => hiddenTools.has(name));
    const found = names.map((name) =>
      offerTool(
        tools.find((tool) => tool.name === name)!,
        envelope,
      ),
    );
    return (offered = [...always, ...found]);
  };
}
