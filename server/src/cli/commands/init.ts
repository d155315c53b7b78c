import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../base/errors";
import { EXAMPLE_ENGINE, PROJECT_FILE } from "../../workspace/project";
import { printable } from "../terminal";

const { name: type, address } = EXAMPLE_ENGINE;
const FILES: Readonly<Record<string, string>> = {
  [PROJECT_FILE]: `# This file marks the project's root, and holds its connections. Files need none.
#
# connection warehouse
#   type: ${type}
#   url: ${address.tls.plain[0]}://reader@localhost:${address.form.port}/shop
#   password: \${env:WAREHOUSE_PASSWORD}
`,
  "rules/sample.dqrule": `# For a table, write "table: NAME" in place of "file".
dataset sample
  file: data/sample.csv
  key: id

  rule id_is_a_key
    use: primary_key(id)

  rule amount_is_positive
    expect: amount > 0

  rule status_is_known
    use: accepted_values(status, ['open', 'paid'])
`,
  "data/sample.csv": "id,status,amount\n1,paid,19.90\n2,open,5.00\n3,paid,42.50\n",
};

export function main(folder = "."): number {
  const paths = Object.keys(FILES).map((name) => join(folder, name));
  const taken = paths.find((path) => existsSync(path));
  if (taken) throw new UserError("conflict", `${taken} is there already, so nothing was written.`);
  for (const [name, text] of Object.entries(FILES)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: "wx" });
    process.stdout.write(`Wrote ${printable(path)}\n`);
  }
  process.stdout.write(
    `\nNext, in that folder: dqrule run\nTo draft rules from your own data: dqrule suggest FILE_OR_TABLE\n`,
  );
  return 0;
}
