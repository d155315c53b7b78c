import { duckdb } from "../../dialects/duckdb";

export const quoteName = (name: string): string => duckdb.quoteName(name);
export const quoteText = (value: string): string => duckdb.literal({ type: "text", value });
export const textList = (values: readonly string[]): string => `[${values.map(quoteText).join(", ")}]`;
