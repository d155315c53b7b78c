import type { Token } from "../../language/sql/tokens";
import { EngineError } from "../engine";

export function refuse(token: Token, reason: string): never {
  throw new EngineError("refused", reason, { position: token.start });
}
