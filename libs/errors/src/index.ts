export { exitOnError, messageOf, StartError } from './operator.errors.js';
export { type FieldProblem, invalidField, notFound, Refusal, type RefusalKind } from './refusal.js';
