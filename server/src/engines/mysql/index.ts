import { escapeId } from "mysql2";
import type { Engine, ServerSpec } from "../engine";
import { serverEngine } from "../server/engine";
import { unreadableTable } from "../table-list";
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
      async catalog(select, only) {
        const catalog = await readCatalog(select, target.database, only);
        const broken = unreadableTable(catalog, only);
        if (broken)
          await select(`SELECT * FROM ${escapeId(broken.schema, true)}.${escapeId(broken.name, true)} LIMIT 0`);
        return catalog;
      },
    };
  });
}
