import type { Profile } from "../config/settings/models.ts";

/** What `profiles add` starts from for each server, at its usual port. */
export const PRESETS: Record<string, Profile> = {
  ollama: { kind: "ollama" },
  "llama.cpp": { kind: "openai-compatible", baseUrl: "http://127.0.0.1:8080/v1" },
  vllm: { kind: "openai-compatible", baseUrl: "http://127.0.0.1:8000/v1" },
  lmstudio: { kind: "openai-compatible", baseUrl: "http://127.0.0.1:1234/v1" },
  azure: { kind: "openai", auth: "api-key", apiKeyEnv: "AZURE_OPENAI_API_KEY" },
  "openai-compatible": { kind: "openai-compatible" },
  openai: { kind: "openai" },
  anthropic: { kind: "anthropic" },
};
