/** Who a request speaks for. */
export interface Caller {
  userId: string;
}
