import { flagField, textField } from "../../platform/front-matter.ts";
import { UsageError } from "../../protocol/errors.ts";
import {
  descriptionOf,
  type Document,
  DocumentReader,
  firstOfEachName,
  type Project,
  qualified,
  toDocument,
} from "../documents.ts";
import { type Found, type Location, locationsOf, projectFirst } from "../origin.ts";
import type { Plugin } from "../plugins/manifest.ts";
import explanatory from "./explanatory.md" with { type: "text" };
import learning from "./learning.md" with { type: "text" };

/** Standing instructions on how the model should answer. */
export interface Style extends Document {
  name: string;
  description: string;
}

export function findStyles(folders: readonly Location[], plugins: readonly Plugin[], project: Project): Found<Style> {
  const reader = new DocumentReader(project);
  const documents = [
    ...locationsOf("output-styles", projectFirst(folders), plugins).flatMap((location) => reader.markdown(location)),
    ...Object.entries({ explanatory, learning }).map(([pathName, text]) =>
      toDocument(text, { scope: "built-in", file: "built-in", pathName })
    ),
  ];
  const styles = documents.map((document): Style => ({
    ...document,
    name: qualified(textField(document.fields, "name") ?? document.pathName, document),
    description: descriptionOf(document),
  }));
  return firstOfEachName(styles, reader.skipped);
}

/** The style of this name, or with no name the one that a plugin imposes. `default` is none. */
export function chooseStyle(styles: readonly Style[], written: string | undefined): Style | undefined {
  if (!written) return styles.find(({ plugin, fields }) => plugin && flagField(fields, "force-for-plugin"));
  const wanted = written.toLowerCase();
  const style = styles.find(({ name }) => name.toLowerCase() === wanted) ??
    styles.find(({ name, pathName }) => pathName.toLowerCase() === wanted || name.toLowerCase().endsWith(`:${wanted}`));
  if (style || wanted === "default") return style;
  const names = styles.map(({ name }) => name).join(", ");
  throw new UsageError(`There is no output style "${written}". The styles are: default, ${names}.`);
}
