import { UserError } from "../../base/errors";
import { Sources } from "../../catalog/sources";
import type { Connection } from "../../language/model/types";
import { faultOf } from "../../run/faults";
import type { OpenProject } from "../open-project";

/** Connects once, apart from the project's own engines, so that only the password given here is tried. */
export async function testConnection(
  project: OpenProject,
  connection: Connection,
  password: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const sources = new Sources({ root: project.sources.root, isolate: true });
  try {
    await sources.forConnection({ ...connection, password: () => password || undefined }).catalog(undefined, signal);
  } catch (error) {
    throw new UserError(faultOf(error, false).message);
  } finally {
    await sources.close();
  }
}
