import type { RemoteLaunch } from "./launch.ts";
import type { LoginStore } from "./login-store.ts";
import { ClientCredentialsProvider, type OAuthClientProvider, PrivateKeyJwtProvider } from "./sdk.ts";

export function clientMetadata(redirectUrl: string, scope?: string): OAuthClientProvider["clientMetadata"] {
  return {
    client_name: "sharpclaw",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
    scope,
  };
}

/** What gets tokens with nobody present: the client's own credentials, or an earlier login that can be refreshed. */
export function standingAuthority({ oauth }: RemoteLaunch, store: LoginStore): OAuthClientProvider | undefined {
  if (oauth.grant === "client_credentials") return machineAuthority(oauth);
  if (!store.read().tokens) return undefined;
  // The SDK tells the two grants apart by this address. Nobody is ever sent to it.
  const redirectUrl = "http://127.0.0.1/callback";
  return {
    redirectUrl,
    clientMetadata: clientMetadata(redirectUrl),
    clientInformation: () => store.read().client,
    tokens: () => store.read().tokens,
    saveTokens: (tokens) => store.update({ tokens }),
    redirectToAuthorization: () => {},
    saveCodeVerifier: () => {},
    codeVerifier: () => "",
  };
}

function machineAuthority(oauth: RemoteLaunch["oauth"]): OAuthClientProvider {
  const { clientId, clientSecret, privateKey, algorithm = "RS256", issuer: expectedIssuer, scopes: scope } = oauth;
  // Without the issuer, the server would choose whom the secret is sent to.
  if (clientId && expectedIssuer) {
    if (privateKey) return new PrivateKeyJwtProvider({ clientId, privateKey, algorithm, scope, expectedIssuer });
    if (clientSecret) return new ClientCredentialsProvider({ clientId, clientSecret, scope, expectedIssuer });
  }
  throw new Error(
    "The client_credentials grant needs oauth.clientId, oauth.issuer, and a clientSecret or a privateKey.",
  );
}
