// The bundle is evaluated once, before the snapshot, with no clock, randomness, environment or files.

let waiting: (() => void)[] | undefined = [];

/** Runs `callback` before the program does, or at once if that has begun. */
export function onStart(callback: () => void): void {
  if (waiting) waiting.push(callback);
  else callback();
}

export function start(): void {
  const callbacks = waiting ?? [];
  waiting = undefined;
  for (const callback of callbacks) callback();
}
