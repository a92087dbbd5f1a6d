/** Stored data of a later version, which is neither read nor changed. */
export class NewerFormat extends Error {
  constructor(what: string) {
    super(`${what} was written by a newer sharpclaw. To open it, run: sharpclaw update`);
  }
}
