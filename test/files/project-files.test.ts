import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { loadEnvironment } from "../../server/src/project/disk/environment";
import { findRoot } from "../../server/src/project/disk/files";
import { loadProject } from "../../server/src/project/disk/load";
import { whileClosed } from "../support/other-user";
import { TestProject } from "../support/project";

const RULES = "dataset t\n  file: t.csv\n  rule r\n    expect: n > 0\n";
const projectWith = (files: Record<string, string | Uint8Array> = {}): TestProject =>
  new TestProject({ "t.csv": "n\n1\n", "r.dqrule": RULES, ...files });
const utf16 = (text: string): Buffer => Buffer.from(text, "utf16le");

describe("a project's own files", () => {
  it("names UTF-16 as the cause, in a rule file and in .env", () => {
    for (const encode of [
      utf16,
      (text: string) => utf16(`\ufeff${text}`),
      (text: string) => utf16(`\ufeff${text}`).swap16(),
    ]) {
      const [fault] = loadProject(projectWith({ "r.dqrule": encode(RULES) }).root).diagnosticsOf("r.dqrule");
      assert.match(fault?.message ?? "", /is UTF-16.*Save it as UTF-8/);
      assert.throws(() => loadEnvironment(projectWith({ ".env": encode("A=1\r\n") }).root), /\.env is UTF-16/);
    }
  });

  it("reads .env with a byte-order mark, and refuses a value in another encoding without showing it", () => {
    const read = (bytes: Buffer): unknown => loadEnvironment(projectWith({ ".env": bytes }).root).SOME_WORD;
    assert.equal(read(Buffer.from("\ufeffSOME_WORD=grün")), "grün");
    assert.equal(read(Buffer.from("# grün\nSOME_WORD=red", "latin1")), "red");
    assert.throws(
      () => read(Buffer.from("SOME_WORD=grün", "latin1")),
      /the value of SOME_WORD is not UTF-8\. Save the file as UTF-8\.$/,
    );
  });

  it("passes over the file that macOS puts beside a rule file", () => {
    assert.equal(projectWith({ "._r.dqrule": Buffer.from([0, 5, 22, 7, 255]) }).cli(["run"]).status, 0);
  });

  it("reports a folder or a file that the user may not read", () => {
    const project = projectWith({ "more/s.dqrule": "", ".env": "A=1" });
    for (const closed of ["more", "more/s.dqrule"]) {
      const [fault] = whileClosed(project.root, project.path(closed), () => loadProject(project.root)).diagnosticsOf(
        closed,
      );
      assert.equal(fault?.severity, "error");
      assert.match(fault.message, /cannot be read: .*permission denied/);
    }
    const load = (): unknown => loadProject(project.root);
    assert.throws(() => whileClosed(project.root, project.path(".env"), load), /Cannot read .*\.env/);
  });

  for (const name of ["shared", "s.dqrule", "project.dqrule", ".env"]) {
    it(`does not pass when ${name} is a link to nothing`, () => {
      const project = projectWith();
      symlinkSync(project.path("away"), project.path(name));
      const { status, stdout, stderr } = project.cli(["run"]);
      assert.equal(status, 2);
      assert.match(stdout + stderr, /a link to something that is not there/);
    });
  }

  it("does not look past a project file that is a link to nothing", () => {
    const project = projectWith({ "project.dqrule": "", "inner/s.dqrule": "" });
    symlinkSync(project.path("away"), project.path("inner/project.dqrule"));
    assert.equal(findRoot(project.path("inner")), project.path("inner"));
  });

  it("does not mind a link to nothing that cannot stand for rules", () => {
    const project = projectWith({ "venv/pyvenv.cfg": "", "venv/bin/activate": "" });
    for (const name of ["old.csv", ".#r.dqrule", "venv/bin/python"])
      symlinkSync(project.path("away"), project.path(name));
    assert.equal(project.cli(["run"]).status, 0);
  });

  it("lets suggest write a new rule file, and never replace one", () => {
    const project = projectWith();
    assert.equal(project.cli(["suggest", "t.csv", "--output", "new.dqrule"]).status, 0);
    assert.match(readFileSync(project.path("new.dqrule"), "utf8"), /^ {2}file: t\.csv$/m);
    const { status, stderr } = project.cli(["suggest", "t.csv", "--output", "r.dqrule"]);
    assert.deepEqual([status, readFileSync(project.path("r.dqrule"), "utf8")], [2, RULES]);
    assert.match(stderr, /r\.dqrule is there already/);
  });
});
