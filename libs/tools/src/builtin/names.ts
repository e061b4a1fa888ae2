/** Named one by one, so that a tool which an operator adds is never enabled without being asked for. */
export const BUILT_IN_TOOLS = [
  'web_search',
  'calculator',
  'get_current_datetime',
  'summarise_text',
  'remember_fact',
  'search_memory',
];

/** These can't be enabled where `memory` is false. */
export const MEMORY_TOOLS = ['remember_fact', 'search_memory'];

// These come with an agent's `toolSearch`, `skills` and `code`.
export const FIND_TOOLS = 'find_tools';
export const READ_SKILL = 'read_skill';
export const RUN_CODE = 'run_code';
