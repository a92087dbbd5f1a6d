/** Runs pieces of work one at a time, in the order given. One that fails does not stop the next. */
export class Queue {
  /** Resolves when all that has been given so far has ended. */
  drained: Promise<unknown> = Promise.resolve();

  run<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.drained.then(work);
    this.drained = result.catch(() => {});
    return result;
  }
}
