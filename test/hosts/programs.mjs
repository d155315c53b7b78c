// Installs the programs that the tests drive, where that needs no password. Elsewhere it names them.
import { canRun, installFromDebian, IS_ROOT } from "./servers/shared.mjs";

const PACKAGES = {
  "chromium-headless-shell": ["chromium-headless-shell", "fonts-dejavu-core"],
  nvim: ["neovim"],
  sqlite3: ["sqlite3"],
  python3: ["python3", "python3-venv"],
  git: ["git"],
};

const missing = Object.keys(PACKAGES).filter((program) => !canRun(program));
if (missing.length > 0 && IS_ROOT && canRun("apt-get")) installFromDebian(...missing.flatMap((name) => PACKAGES[name]));
else if (missing.length > 0)
  console.warn(`Some tests need these programs, which are not on the PATH: ${missing.join(", ")}.`);
