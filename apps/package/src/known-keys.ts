// TypeScript lets a function return more keys than its type names, and a misspelt one would then fail only a run.
import type { AgentHooks, ModelSettings } from '#config';

type KeysOf<Value> = Value extends object ? keyof Value : never;

type KeysGivenBy<Hook> = Hook extends (...args: never[]) => infer Given
  ? unknown extends Given
    ? never
    : KeysOf<Awaited<Given>>
  : never;

type StrayInHooks<Hooks> = {
  [Name in keyof Hooks]-?: Name extends keyof AgentHooks
    ? Exclude<KeysGivenBy<Hooks[Name]>, KeysGivenBy<AgentHooks[Name]>>
    : Name;
}[keyof Hooks];

type StrayIn<Agent, Known> =
  | Exclude<keyof Agent, keyof Known>
  | (Agent extends { hooks: infer Hooks } ? StrayInHooks<Hooks> : never)
  | (Agent extends { settings: infer Settings } ? Exclude<keyof Settings, keyof ModelSettings> : never);

/** No agent fits this if it, or what one of its hooks gives, has a key that is not known. The error names the key. */
export type WithKnownKeys<Agents, Known> = {
  [Name in keyof Agents]: [StrayIn<Agents[Name], Known>] extends [never]
    ? unknown
    : { misspeltKey: StrayIn<Agents[Name], Known> };
};
