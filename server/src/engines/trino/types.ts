import { stringify } from "lossless-json";
import { Temporal } from "temporal-polyfill";
import type { Column, TypeKind } from "../../language/sql/catalog";
import { bytesText, trimFraction } from "../server/cells";

const KINDS: readonly (readonly [RegExp, TypeKind])[] = [
  [/^(tinyint|smallint|integer|bigint)$/, "integer"],
  [/^decimal/, "decimal"],
  [/^(real|double)$/, "float"],
  [/^(var)?char/, "text"],
  [/^boolean$/, "boolean"],
  [/^date$/, "date"],
  [/^timestamp.* with time zone$/, "timestamptz"],
  [/^timestamp/, "timestamp"],
  [/^time/, "time"],
  [/^json$/, "json"],
  [/^varbinary$/, "binary"],
  [/^interval/i, "interval"],
  [/^uuid$/, "uuid"],
  [/^ipaddress$/, "address"],
  [/^(array|map|row)\(/, "nested"],
];

export function columnOf(name: string, type: string): Column {
  return {
    name,
    type: type.replace(/(?<=\d), (?=\d)/g, ","),
    kind: KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? "other",
  };
}

export function cellWriter({ kind }: Column): (value: unknown) => string {
  if (kind === "binary") return (value) => bytesText(Buffer.from(value as string, "base64"));
  if (kind === "timestamp" || kind === "time") return (value) => trimFraction(value as string);
  if (kind === "timestamptz") return (value) => inUtc(value as string);
  if (kind !== "nested" && kind !== "other") return String;
  return (value) => (typeof value === "string" ? value : stringify(value)!);
}

/** Trino writes a value in the zone that it was stored with: `2026-11-27 17:00:00.500 Asia/Tokyo`. */
function inUtc(text: string): string {
  const [, date, time, fraction = "", zone] = /^(\d{4}-\d\d-\d\d) ([\d:]{8})(\.\d+)? (.+)$/.exec(text) ?? [];
  if (zone === undefined) return text;
  const utc =
    zone === "UTC"
      ? `${date} ${time}`
      : Temporal.PlainDateTime.from(`${date}T${time}`)
          .toZonedDateTime(zone, { disambiguation: "earlier" })
          .toInstant()
          .toString()
          .replace("T", " ")
          .slice(0, -1);
  return `${trimFraction(utc + fraction)}+00:00`;
}
