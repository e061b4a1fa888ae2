/** What the model is told when a call of a tool that is not idempotent is cut off on its way. */
export const MAY_HAVE_ACTED = 'It may have acted, so check before you repeat the call.';
