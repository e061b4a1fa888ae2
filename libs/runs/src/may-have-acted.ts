/** What the model is told when nobody can know whether a call had its effect. */
export const MAY_HAVE_ACTED = 'The tool may have acted, so check before you repeat the call.';
