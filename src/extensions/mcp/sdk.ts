/** All that is used of the MCP SDK. It takes 20 ms to load, so only code behind `import()` takes values from here. */

export {
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  UnauthorizedError,
} from "@modelcontextprotocol/sdk/client/auth.js";
export { ClientCredentialsProvider, PrivateKeyJwtProvider } from "@modelcontextprotocol/sdk/client/auth-extensions.js";
export { Client } from "@modelcontextprotocol/sdk/client/index.js";
export { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
export { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
export { OAuthError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
export type { OAuthClientInformationMixed, OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
export type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
export {
  type CallToolResult,
  CallToolResultSchema,
  type ContentBlock,
  type ElicitRequest,
  ElicitRequestSchema,
  type ElicitResult,
  ErrorCode,
  McpError,
  type PrimitiveSchemaDefinition,
  ResultSchema,
} from "@modelcontextprotocol/sdk/types.js";
