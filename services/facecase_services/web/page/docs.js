// The API's reference, from its OpenAPI description.

import { get } from "./core/api.js";
import { draw, h } from "./core/dom.js";

const { paths, components } = await get("openapi.json");

/** A schema in the manner of a TypeScript type. */
function shape(schema, indent = "") {
  if (schema.$ref) return shape(components.schemas[schema.$ref.split("/").pop()], indent);
  if (schema.anyOf) return schema.anyOf.map((one) => shape(one, indent)).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.prefixItems) return `[${schema.prefixItems.map((one) => shape(one, indent)).join(", ")}]`;
  if (schema.items) return `${shape(schema.items, indent)}[]`;
  if (!schema.properties) return schema.format ?? schema.type ?? "any";
  const inner = `${indent}  `;
  const lines = Object.entries(schema.properties).map(([name, one]) => `${inner}${name}: ${shape(one, inner)}\n`);
  return `{\n${lines.join("")}${indent}}`;
}

function operation(path, method, { summary, description, parameters = [], requestBody, responses }) {
  const part = (title, text) => text && [h("h3", title), h("pre", { tabindex: "0" }, text)];
  const body = (content = {}) =>
    Object.entries(content)
      .map(([type, { schema }]) => `${type} ${schema ? shape(schema) : ""}`)
      .join("\n");
  const parameter = (one) => `${one.name}${one.required ? "" : "?"}: ${shape(one.schema)}  (${one.in})`;
  return h(
    "details.card",
    h("summary", h("span.badge.known", method.toUpperCase()), h("code", path), h("span.muted", summary)),
    h("p", description),
    part("Parameters", parameters.map(parameter).join("\n")),
    part("Body", body(requestBody?.content)),
    part("Answer", body(responses[200]?.content)),
  );
}

const operations = ([path, methods]) => Object.entries(methods).map((entry) => operation(path, ...entry));
draw(document.querySelector("#operations"), Object.entries(paths).map(operations));
