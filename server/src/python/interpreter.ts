import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

const IS_WINDOWS = process.platform === "win32";

export interface Interpreter {
  readonly command: string;
  /** What to say when it cannot be started. */
  readonly advice: string;
}

export function chooseInterpreter(root: string, written: string | undefined): Interpreter {
  const named = written ?? (process.env.DQRULE_PYTHON || undefined);
  if (named !== undefined) {
    const advice = `Install Python 3.9 or later there, or correct ${written ? '"interpreter"' : "DQRULE_PYTHON"}.`;
    return { command: /[\\/]/.test(named) ? resolve(root, named) : named, advice };
  }
  const environment = join(root, ".venv");
  if (existsSync(environment)) {
    const command = join(environment, IS_WINDOWS ? "Scripts/python.exe" : "bin/python");
    return { command, advice: "Make the environment again: python3 -m venv --clear .venv" };
  }
  const advice = `Install Python 3.9 or later, or name one with "interpreter" or DQRULE_PYTHON.`;
  return { command: IS_WINDOWS ? "python" : "python3", advice };
}
