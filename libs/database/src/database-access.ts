/** Where the database is, and how it must be spoken to. A start finds this out once. */
export class DatabaseAccess {
  constructor(
    /** `DATABASE_URL`, or the embedded database's address. */
    readonly url: string,
    /** Behind a pooler each transaction may get another backend, so nothing can be kept in a session. */
    readonly isPooled = false,
    /** Quoted schemas for `SET search_path`, if the user's own path won't do. */
    readonly searchPath?: string,
    /** `DATABASE_SCHEMA`. */
    readonly schema?: string,
  ) {}
}
