import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import type { Environment } from "../model/connection";
import { UserError } from "../text/location";
import { didYouMean } from "../text/names";

/** The process's variables, over those of `.env.NAME`, over those of `.env`. */
export function loadEnvironment(root: string, name?: string): Environment {
  // A misspelt name must not fall back to another environment's database.
  if (name !== undefined && !existsSync(join(root, `.env.${name}`))) {
    throw new UserError(`There is no ${join(root, `.env.${name}`)}.${didYouMean(name, environmentNames(root))}`);
  }
  const read = (file: string): Environment => {
    const path = join(root, file);
    // `.env` is also a common name for a Python virtual environment.
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? parse(readFileSync(path)) : {};
  };
  return { ...read(".env"), ...(name === undefined ? {} : read(`.env.${name}`)), ...process.env };
}

export function environmentNames(root: string): string[] {
  return readdirSync(root).flatMap((file) => /^\.env\.(.+)$/.exec(file)?.[1] ?? []);
}
