import type { DatabaseFileSpec, Engine, FilesSpec } from "../engine";
import { Child } from "./child";
import { RemoteEngine, type Exchange } from "./remote";

/** An embedded engine in a child process, which starts on first use and again after a crash. */
export function openEngine(spec: DatabaseFileSpec | FilesSpec): Engine {
  let current: Child | undefined;
  const children = new Set<Child>();
  const exchange: Exchange = {
    dial() {
      if (!current?.isUsable) {
        const child = (current = new Child(spec));
        children.add(child);
        void child.exited.then(() => children.delete(child));
      }
      return current.dial();
    },
    async close() {
      await Promise.all([...children].map((child) => child.close()));
    },
  };
  return new RemoteEngine(exchange, spec.timeoutMs);
}
