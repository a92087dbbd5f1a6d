import type { Ask, Choice } from "../../protocol/question.ts";
import type { ElicitRequest, ElicitResult, PrimitiveSchemaDefinition as Field } from "./sdk.ts";

type Value = NonNullable<ElicitResult["content"]>[string];

/** Puts a server's form to the user, one choice for each field. The SDK fills in defaults for those left empty. */
export async function elicit(
  server: string,
  request: ElicitRequest["params"],
  ask: Ask,
  signal: AbortSignal,
): Promise<ElicitResult> {
  if (request.mode === "url") return { action: "decline" };
  const title = `The MCP server ${server} asks`;
  const fields = Object.entries(request.requestedSchema.properties);
  const choices = fields.map(([name, field], index): Choice => ({
    header: field.title ?? name,
    question: `${index === 0 ? `${title}: ${request.message}\n` : ""}${field.description ?? field.title ?? name}`,
    options: optionsOf(field).map((label) => ({ label })),
    multiSelect: field.type === "array",
  }));
  const answer = await ask(
    fields.length > 0 ? { kind: "choices", choices } : { kind: "confirm", title, details: [request.message] },
    signal,
  );
  if (!answer?.allow) return { action: answer ? "decline" : "cancel" };
  const given = fields.flatMap(([name, field], index) => {
    const text = answer.chosen?.[index]?.trim();
    return text ? [[name, valueOf(text, field)]] : [];
  });
  return { action: "accept", content: Object.fromEntries(given) };
}

function optionsOf(field: Field): string[] {
  if (field.type === "boolean") return ["yes", "no"];
  const range = field.type === "array" ? field.items : field;
  if ("enum" in range) return range.enum;
  const titled = "oneOf" in range ? range.oneOf : "anyOf" in range ? range.anyOf : undefined;
  return titled?.map((option) => option.const) ?? (field.default === undefined ? [] : [String(field.default)]);
}

function valueOf(text: string, { type }: Field): Value {
  if (type === "boolean") return /^(y|yes|true)$/i.test(text);
  if (type === "array") return text.split(/,\s*/);
  return type === "string" || Number.isNaN(Number(text)) ? text : Number(text);
}
