import type { Engine, ServerSpec } from "../engine";
import { serverEngine } from "../server/engine";
import { readCatalog } from "./catalog";
import { PostgresSession } from "./session";
import { ALLOWED_SETTINGS } from "./settings";
import { readTarget } from "./target";
import { TypeNames } from "./types";

export function openEngine(spec: ServerSpec): Engine {
  return serverEngine(spec, () => {
    const target = readTarget(spec);
    const types = new TypeNames();
    return {
      allowedSettings: ALLOWED_SETTINGS,
      newSession: () => new PostgresSession(spec, target, types),
      catalog: (select, only) => readCatalog(select, spec.schema, only),
    };
  });
}
