import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import type { Environment } from "../model/connection";
import { UserError } from "../text/location";
import { didYouMean } from "../text/names";
import { messageOf } from "../text/prose";
import { isUtf16, statThroughLink, UTF_16 } from "./text-file";

/** The process's variables, over those of `.env.NAME`, over those of `.env`. */
export function loadEnvironment(root: string, name?: string): Environment {
  // A misspelt name must not fall back to another environment's database.
  if (name !== undefined && !existsSync(join(root, `.env.${name}`))) {
    throw new UserError(`There is no ${join(root, `.env.${name}`)}.${didYouMean(name, environmentNames(root))}`);
  }
  const read = (file: string): Environment => readVariables(join(root, file));
  return { ...read(".env"), ...(name === undefined ? {} : read(`.env.${name}`)), ...process.env };
}

function readVariables(path: string): Environment {
  const bytes = bytesOf(path);
  if (!bytes) return {};
  if (isUtf16(bytes)) throw new UserError(`${path} ${UTF_16}`);
  const variables = parse(bytes);
  // A comment in another encoding does no harm.
  const garbled = !isUtf8(bytes) && Object.keys(variables).find((name) => variables[name]?.includes("\ufffd"));
  if (garbled) throw new UserError(`In ${path}, the value of ${garbled} is not UTF-8. Save the file as UTF-8.`);
  return variables;
}

function bytesOf(path: string): Buffer | undefined {
  try {
    // `.env` is also a common name for a Python virtual environment.
    return statThroughLink(path)?.isFile() ? readFileSync(path) : undefined;
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${messageOf(error)}`);
  }
}

export function environmentNames(root: string): string[] {
  return readdirSync(root).flatMap((file) => /^\.env\.(.+)$/.exec(file)?.[1] ?? []);
}
