/** The server turned a request away for want of rights. */
export class NeedsLogin extends Error {}

/** The server has forgotten this session. It did not act on the request, so that can be made again in a new one. */
export class SessionExpired extends Error {
  constructor() {
    super("The server has ended the session.");
  }
}
