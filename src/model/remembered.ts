import { memoize } from 'es-toolkit';

/** For what never changes, such as evidence: what follows from a part of it is worked out once, and goes when that part does. */
export function remembered<WorkOut extends (part: never) => unknown>(workOut: WorkOut): WorkOut {
  return memoize(workOut, { cache: new WeakMap() as Map<object, ReturnType<WorkOut>> });
}
