import { unlessAborted } from "../../platform/abort.ts";
import { isLoopback } from "../../platform/addresses.ts";
import { proxySetting } from "../../platform/proxies.ts";
import { oneLine } from "../../platform/text.ts";
import { within } from "../../platform/timers.ts";
import { Connection } from "./connection.ts";
import type { RemoteLaunch } from "./launch.ts";
import { joinScopes, type Login, LoginStore } from "./login-store.ts";
import { clientMetadata } from "./oauth.ts";
import { type Challenge, openRemote } from "./remote-transport.ts";
import { auth, type OAuthClientProvider } from "./sdk.ts";

const LOGIN_MINUTES = 5;

/** Takes the user through a server's login in their browser. The earlier login stays until this one has worked. */
export async function logIn(
  launch: RemoteLaunch,
  home: string,
  show: (address: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const { url: serverUrl, oauth } = launch;
  const store = new LoginStore(home, serverUrl);
  const { scope: challenged, resourceMetadataUrl } = await challengeOf(launch, signal) ?? {};
  const scope = oauth.scopes ?? joinScopes(challenged, store.read().wanted);
  const state = crypto.randomUUID();
  const callback = awaitCode(state, oauth.callbackPort);

  const login: Login = {};
  if (oauth.clientId) {
    login.client = { client_id: oauth.clientId, client_secret: oauth.clientSecret, issuer: oauth.issuer };
  }
  let verifier = "";
  const provider: OAuthClientProvider = {
    redirectUrl: callback.address,
    clientMetadataUrl: oauth.clientMetadataUrl,
    clientMetadata: clientMetadata(callback.address),
    state: () => state,
    clientInformation: () => login.client,
    saveClientInformation: (client) => void (login.client = client),
    tokens: () => undefined,
    saveTokens: (tokens) => store.update({ client: login.client, tokens }),
    saveCodeVerifier: (made) => void (verifier = made),
    codeVerifier: () => verifier,
    redirectToAuthorization(address): void {
      if (address.protocol === "https:" || (address.protocol === "http:" && isLoopback(address.hostname))) {
        return show(address.href);
      }
      throw new Error(`The server's login page is not an https address: ${oneLine(address.href)}`);
    },
    // The code must go back to the authorization server that gave it, whatever the server says by then.
    saveDiscoveryState: (found) => void (provider.discoveryState = () => found),
  };

  try {
    const fetchFn = (address: string | URL, init?: RequestInit): Promise<Response> =>
      fetch(address, { ...init, proxy: proxySetting(new URL(address)) });
    const options = { serverUrl, scope, resourceMetadataUrl, fetchFn };
    await unlessAborted(signal, auth(provider, options));
    const authorizationCode = await within(LOGIN_MINUTES * 60_000, unlessAborted(signal, callback.code));
    if (authorizationCode === undefined) throw new Error(`The login was not finished in ${LOGIN_MINUTES} minutes.`);
    await unlessAborted(signal, auth(provider, { ...options, authorizationCode }));
  } finally {
    callback.stop();
  }
}

/** How the server turns away a client that has not logged in. That names its authorization server and its scopes. */
async function challengeOf(launch: RemoteLaunch, signal: AbortSignal): Promise<Challenge | undefined> {
  const remote = await openRemote(launch, undefined, signal);
  const connection = new Connection(remote, { onChange: () => {}, onClose: () => {} });
  try {
    await connection.open(signal);
    await connection.list("tools", signal);
  } catch (error) {
    if (!remote.challenge) throw error;
  } finally {
    await connection.close();
  }
  return remote.challenge;
}

/** Listens on this machine for the browser's return. Only a request with the right `state` counts. */
function awaitCode(state: string, port: number = 0): { address: string; code: Promise<string>; stop(): void } {
  const { promise: code, resolve, reject } = Promise.withResolvers<string>();
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port,
    fetch(request): Response {
      const query = new URL(request.url).searchParams;
      if (query.get("state") !== state) return new Response("This is not the login that was started.", { status: 400 });
      const given = query.get("code");
      const reason = query.get("error_description") ?? query.get("error") ?? "";
      if (given) resolve(given);
      else reject(new Error(`The login was refused: ${oneLine(reason, 200)}`));
      return new Response(`${given ? "Done" : "The login was refused"}. Close this page and go back to sharpclaw.`);
    },
  });
  // A client with a fixed port was registered by hand, and Claude Code's documents have that done with "localhost".
  const address = `http://${port ? "localhost" : "127.0.0.1"}:${server.port}/callback`;
  return { address, code, stop: () => void server.stop() };
}
