export { exitOnError, messageOf, StartError } from './operator.errors.js';
export { type FieldProblem, invalidField, limitReached, notFound, Refusal, type RefusalKind } from './refusal.js';
