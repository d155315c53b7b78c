import type { FieldPacket } from "mysql2";
import type { Column, TypeKind } from "../../language/sql/catalog";
import { bytesText, floatText, trimFraction } from "../server/cells";

// BOOLEAN is TINYINT here, and can hold any small number. TIMESTAMP is an instant, and DATETIME is not.
const KINDS: readonly (readonly [RegExp, TypeKind])[] = [
  [/^((tiny|small|medium|big)?int|year|bit)\b/, "integer"],
  [/^decimal/, "decimal"],
  [/^(float|double)/, "float"],
  [/^((var)?char|(tiny|medium|long)?text|enum)\b/, "text"],
  [/^set\b/, "nested"],
  [/^uuid$/, "uuid"],
  [/^inet[46]$/, "address"],
  [/^date$/, "date"],
  [/^datetime/, "timestamp"],
  [/^timestamp/, "timestamptz"],
  [/^time/, "time"],
  [/^json/, "json"],
  [/^((var)?binary|(tiny|medium|long)?blob)/, "binary"],
  [/^(geom|(multi)?(point|linestring|polygon))/, "binary"],
];

export function columnOf(name: string, type: string): Column {
  return { name, type, kind: KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? "other" };
}

/** By the protocol's type code. Any other is a string or a blob. */
const TYPE_NAMES: Readonly<Partial<Record<number, string>>> = {
  0: "decimal",
  1: "tinyint",
  2: "smallint",
  3: "int",
  4: "float",
  5: "double",
  6: "null",
  7: "timestamp",
  8: "bigint",
  9: "mediumint",
  10: "date",
  11: "time",
  12: "datetime",
  13: "year",
  14: "date",
  16: "bit",
  245: "json",
  246: "decimal",
  255: "geometry",
};
const BINARY_CHARACTER_SET = 63;
const UNSIGNED = 32;
const ZERO_FILLED = 64;

export function resultColumn(field: FieldPacket): Column {
  const stringType = field.characterSet === BINARY_CHARACTER_SET ? "varbinary" : "varchar";
  const type = field.extendedTypeName ?? TYPE_NAMES[field.columnType!] ?? stringType;
  if (type !== "decimal") return columnOf(field.name, type);
  // The length counts the point and the sign.
  const precision = field.columnLength! - Math.sign(field.decimals) - (Number(field.flags) & UNSIGNED ? 0 : 1);
  return columnOf(field.name, `decimal(${precision},${field.decimals})`);
}

export function cellWriter(field: FieldPacket): (bytes: Buffer) => string {
  const { type, kind } = resultColumn(field);
  // A stored BIT comes as its bytes, and one that an expression made as digits.
  if (type === "bit" && field.orgName) return (bytes) => BigInt(`0x0${bytes.toString("hex")}`).toString();
  if (kind === "binary") return bytesText;
  if (kind === "float") return (bytes) => floatText(bytes.toString());
  if (kind === "timestamptz") return (bytes) => `${trimFraction(bytes.toString())}+00:00`;
  if (kind === "timestamp" || kind === "time") return (bytes) => trimFraction(bytes.toString());
  if (Number(field.flags) & ZERO_FILLED) return (bytes) => bytes.toString().replace(/^0+(?=\d)/, "");
  return (bytes) => bytes.toString();
}
