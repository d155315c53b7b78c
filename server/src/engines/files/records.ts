import { isLosslessNumber } from "lossless-json";
import { quoteText } from "../duckdb/text";
import { MalformedFile, type Place } from "./place";

type JsonObject = Readonly<Record<string, unknown>>;

interface List {
  /** Keys, joined by dots. */
  readonly path: string;
  readonly items: readonly unknown[];
  /** Nothing beside it could be a record's own value. */
  readonly isWrapped: boolean;
}

/** Words in the keys that an API puts around its records. */
const WRAPPING = new Set(
  `count total size page pages paging pagination offset limit next previous prev cursor more links meta metadata odata
  facets schema status success ok error errors message version`.split(/\s+/),
);
const DEEPEST = 10;
const MOST_CHOICES = 4;

/** The rows of a file that is one JSON value. `path` is the option `records`. */
export function recordsIn(document: unknown, path: string | undefined, place: Place): readonly unknown[] {
  const items: unknown[] = Array.isArray(document) ? document : [document];
  const [list, ...others] = items.filter(Array.isArray);
  // As in `[{"page": 1}, [{…}, {…}]]`, whose parts have numbers for keys.
  if (list && others.length === 0 && list.every(isObject)) {
    if (path !== undefined) return recordsAt({ ...items }, path, place);
    throw new MalformedFile(place, "the array holds a list, which may be the rows.", [
      `records='${items.indexOf(list)}'`,
    ]);
  }
  if (path !== undefined) return items.flatMap((page) => recordsAt(page, path, place));
  return isObject(document) ? recordsOfObject(document, place) : items;
}

/** The list that it only wraps, or with no list the object itself. */
function recordsOfObject(document: JsonObject, place: Place): readonly unknown[] {
  if (document.type === "FeatureCollection") return recordsAt(document, "features", place);
  const lists = listsIn(document, 1);
  if (lists.length === 0) return [document];
  const [wrapped, rival] = lists.filter(({ isWrapped }) => isWrapped);
  if (wrapped && !rival) return wrapped.items;
  const readable = lists.filter(({ items }) => items.every(isObject)).sort((a, b) => b.items.length - a.items.length);
  const choices = [...readable.slice(0, MOST_CHOICES).map(({ path }) => path), ""];
  throw new MalformedFile(
    place,
    "the file is one object, which may be one row or hold the rows in a list.",
    choices.map((path) => `records=${quoteText(path)}`),
  );
}

/** The rows that the option `records` points at. */
export function recordsAt(value: unknown, path: string, place: Place): readonly unknown[] {
  if (path === "") return [value];
  const list = valueAt(value, path);
  if (!Array.isArray(list)) throw new MalformedFile(place, `there is no list at ${path}.`);
  return isObject(value) && value.type === "FeatureCollection" ? list.map(featureRow) : list;
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isLosslessNumber(value);
}

/** A key may have dots of its own. */
function valueAt(value: unknown, path: string): unknown {
  if (!isObject(value)) return undefined;
  if (Object.hasOwn(value, path)) return value[path];
  const key = Object.keys(value).find((key) => path.startsWith(`${key}.`) && isObject(value[key]));
  return key === undefined ? undefined : valueAt(value[key], path.slice(key.length + 1));
}

function listsIn(object: JsonObject, depth: number): List[] {
  const members = Object.entries(object);
  const own = members.filter(([key, value]) => !isWrapping(key) || (isRowList(value) && value.length > 0));
  return members.flatMap(([key, value]): List[] => {
    const isWrapped = own.length === 1 && own[0]?.[0] === key;
    if (isRowList(value)) return [{ path: key, items: value, isWrapped }];
    if (!isObject(value) || depth === DEEPEST) return [];
    return listsIn(value, depth + 1).map((list) => ({
      path: `${key}.${list.path}`,
      items: list.items,
      isWrapped: isWrapped && list.isWrapped,
    }));
  });
}

function isWrapping(key: string): boolean {
  return key.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).some((word) => WRAPPING.has(word.toLowerCase()));
}

/** An empty list counts, for an answer with no records must not be taken for one row. */
function isRowList(value: unknown): value is readonly unknown[] {
  return Array.isArray(value) && (value.length === 0 || value.some((item) => isObject(item) || Array.isArray(item)));
}

/** A GeoJSON feature as map tools show it: its properties, then its id and its geometry. */
function featureRow(feature: unknown): unknown {
  if (!isObject(feature)) return feature;
  const properties = isObject(feature.properties) ? feature.properties : {};
  const taken = new Set(Object.keys(properties).map((key) => key.trim().toLowerCase()));
  const own = ["id", "geometry"].filter((key) => key in feature);
  return {
    ...properties,
    ...Object.fromEntries(own.map((key) => [taken.has(key) ? `feature_${key}` : key, feature[key]])),
  };
}
