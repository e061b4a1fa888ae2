// What the server and a process for killable work say to each other.

export interface Limits {
  seconds: number;
  /** Of the whole process, since a thread's own limit leaves out its buffers. */
  memoryMb: number;
}

export type Answer<Result> = { result: Result } | { exceeded: 'time' | 'memory' };
