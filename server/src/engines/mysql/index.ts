import type { Engine, ServerSpec } from "../engine";
import { serverEngine } from "../server/engine";
import { readCatalog } from "./catalog";
import { MysqlSession } from "./session";
import { ALLOWED_SETTINGS } from "./settings";
import { readTarget } from "./target";

export function openEngine(spec: ServerSpec): Engine {
  return serverEngine(spec, () => {
    const target = readTarget(spec);
    return {
      allowedSettings: ALLOWED_SETTINGS,
      newSession: () => new MysqlSession(spec, target),
      catalog: (select, only) => readCatalog(select, target.database, only),
    };
  });
}
