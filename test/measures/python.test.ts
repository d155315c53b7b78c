import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { TestProject } from "../support/project";
import { block, python, returning, usePython } from "./support";

const CSV = "id,amount,category\n1,3.50,A\n2,,B\n3,-1.25,A\n";
const HEAD = "dataset t\n  file: t.csv\n";

describe("Python with no pandas", () => {
  usePython("bare");
  const project = new TestProject({ "t.csv": CSV });

  /** Runs one rule for each expression, and gives `outcome: message` for each. */
  async function verdicts(values: string[], more = "") {
    const results = await project.results(
      HEAD + more + values.map((value, at) => block(`rule r${at}`, returning(value))).join(""),
    );
    return values.map((_, at) => `${results[`t.r${at}`].outcome}: ${results[`t.r${at}`].message}`);
  }

  it("takes the four outcomes, alone or with a message", async () => {
    assert.deepEqual(await verdicts(["' ok '", "'Warning', 'größe 😀'", "['ERROR', 3]", "'empty', None"]), [
      "pass: the script returned OK",
      "warn: größe 😀",
      "fail: 3",
      "no_data: the script returned EMPTY",
    ]);
  });

  it("makes anything else an error", async () => {
    const found = await verdicts(["None", "True", "'FINE'", "('OK', 'a', 'b')", "{'OK': 1}"]);
    const what = found.map((text) => /^error: process returned (.*?)\. Return 'OK'/.exec(text)?.[1]);
    assert.deepEqual(what, ["None", "True", "'FINE'", "a value of the type tuple", "a value of the type dict"]);
  });

  it("passes as many arguments as process takes", async () => {
    const rules = [
      block("rule none", "def process(): return 'OK'"),
      block("rule all", "def process(*given): return 'OK', f'{given[1].name} {given[2]}'"),
      block("rule many", "def process(a, b, c, d): return 'OK'"),
      block("rule absent", "x = 1"),
      block("rule each", "def process(_, dataset): return 'OK', dataset.column", "each: amount"),
    ];
    const results = await project.results(HEAD + rules.join(""), { dates: ["2026-11-26"] });
    assert.deepEqual(
      [results["t.none"].outcome, results["t.all"].message, results["t.each.amount"].message],
      ["pass", "t 2026-11-26", "amount"],
    );
    assert.match(results["t.many"].message, /takes parameters that it is not given/);
    assert.equal(results["t.absent"].message, "The script must define process(last_values, dataset, partition_id).");
  });

  it("gives the rule's own rows as dicts", async () => {
    const code = `
      def process(_, dataset):
          first = next(dataset.iter_rows(["AMOUNT"], exact=True))
          return 'OK', repr([first, *dataset.iter_rows(), len(list(dataset.iter_rows(limit=1)))])`;
    const results = await project.results(HEAD + block("rule r", code, "where: id < 3"));
    assert.equal(
      results["t.r"].message,
      "[{'amount': Decimal('3.50')}, {'id': 1, 'amount': 3.5, 'category': 'A'}, {'id': 2, 'amount': None, 'category': 'B'}, 1]",
    );
  });

  it("says what to install", async () => {
    const [pandas, dataiku] = await verdicts(["dataset.get_dataframe()", "__import__('dataiku')"]);
    assert.match(
      pandas,
      /^error: This Python has no module pandas\. .* install it: .*python.* -m pip install pandas \(rules.dqrule:5\)$/,
    );
    assert.match(dataiku, /only inside Dataiku/);
    const { message } = (await project.results(HEAD + block("rule r", returning("'OK'"), "interpreter: no/python")))[
      "t.r"
    ];
    assert.equal(
      message,
      `There is no Python "${project.path("no/python")}". Install Python 3.9 or later there, or correct "interpreter".`,
    );
  });

  it("gives a parameter what its name asks for, wherever it stands", async () => {
    const code = "def process(partition_id, dataset):\n    return 'OK', f'{dataset.name} {partition_id}'";
    const results = await project.results(HEAD + block("rule r", code), { dates: ["2026-11-27"] });
    assert.equal(results["t.r"].message, "t 2026-11-27");
  });

  it("quotes the value in an exception only where rows are shown", async () => {
    const cell = "'se' + 'cret'";
    const bodies = [`int(${cell})`, `{}[${cell}]`, "{}['mine']", `raise ValueError('no: ' + 'mine')`];
    bodies.push(`open(${cell})`, "open('mine')", `getattr(1, ${cell})`);
    const rules = HEAD + bodies.map((body, index) => block(`rule r${index}`, `def process():\n    ${body}`)).join("");
    const hidden = Object.values(await project.results(rules));
    assert.deepEqual(
      hidden.map(({ message }) => message.replace(/ \(rules.*/, "")),
      [
        "ValueError: invalid literal for int() with base 10: …",
        "KeyError: …",
        "KeyError: 'mine'",
        "ValueError: no: mine",
        "FileNotFoundError: No such file or directory: …",
        "FileNotFoundError: [Errno 2] No such file or directory: 'mine'",
        "AttributeError: …",
      ],
    );
    assert.doesNotMatch(JSON.stringify(hidden), /secret/);
    assert.match((await project.results(rules, { sampleRows: 5 }))["t.r0"].message, /'secret'/);
  });

  it("points at the line in the rule file, and shows what was printed and warned of", async () => {
    const code =
      "import os, warnings\ndef check():\n    warnings.warn('old', DeprecationWarning)\n\n    os.system('echo child')\n    return 1 / 0\ndef process():\n    print('first')\n    check()";
    const rules =
      HEAD +
      block("rule r", code).replace("      def process", "# between\n      def process") +
      block("rule typo", "def process(:\n    pass");
    const results = await project.results(rules.replaceAll("\n", "\r\n"));
    const { outcome, message, cause, output } = results["t.r"];
    assert.deepEqual([outcome, message], ["error", "ZeroDivisionError: division by zero (rules.dqrule:10)"]);
    assert.deepEqual(cause, { file: "rules.dqrule", line: 10, column: 11 });
    assert.match(output, /^first\nrules.dqrule:7: DeprecationWarning: old\n.*\nchild\nTraceback/);
    assert.deepEqual(output.match(/File .*/g), [
      'File "rules.dqrule", line 14, in process',
      'File "rules.dqrule", line 10, in check',
    ]);
    assert.match(results["t.typo"].message, /^SyntaxError: .* \(rules.dqrule:17\)$/);
  });

  it("runs a file, which can import its neighbours and is not the main module", async () => {
    const files = {
      "checks/helper.py": "WORD = 'WARNING'\n",
      "checks/good.py":
        "\uFEFFfrom helper import WORD\r\ndef process(): return WORD, open('t.csv').readline()\r\nif __name__ == '__main__': 1 / 0\r\n",
      "checks/bad.py": "def process():\n    raise ValueError('no')\n",
    };
    const rules = ["good", "bad", "gone"].map((name) => `  rule ${name}\n    python: checks/${name}.py\n`);
    const results = Object.values(await project.write(files).results(HEAD + rules.join("")));
    assert.deepEqual(
      results.map(({ message }) => message),
      [
        "id,amount,category",
        "ValueError: no (checks/bad.py:2)",
        `There is no script at ${project.path("checks/gone.py")}.`,
      ],
    );
  });

  it("prefers the block's interpreter, then the variable, then the project's environment", async () => {
    const own = new TestProject({ "t.csv": CSV });
    symlinkSync(dirname(dirname(python("bare"))), own.path(".venv"), "junction");
    const code = "import sys\ndef process(): return 'OK', sys.executable";
    own.write({
      "rules.dqrule": HEAD + block("rule named", code, `interpreter: ${python("bare")}`) + block("rule plain", code),
    });
    const used = (variable: string) =>
      JSON.parse(own.cli(["run", "--format", "json"], { DQRULE_PYTHON: variable }).stdout).results.map(
        ({ message }) => message,
      );
    const [named, plain] = used("");
    assert.deepEqual([named, plain.startsWith(own.path(".venv"))], [python("bare"), true]);
    assert.match(used("no-such-python")[1], /There is no Python "no-such-python".* correct DQRULE_PYTHON/);
  });

  it("lists and opens a folder's files, or none", async () => {
    const code =
      "def process(_, folder, day): return 'OK', [(path, folder.get_download_stream(path).read()) for path in folder.list_paths_in_partition(day)]";
    mkdirSync(project.path("drops/empty"), { recursive: true });
    project.write({ "drops/full/b.txt": "2", "drops/full/a.txt": "1" });
    const rules = ["full", "empty"].map((name) => `dataset ${name}\n  folder: drops/${name}\n${block("rule r", code)}`);
    const results = await project.results(rules.join(""));
    assert.deepEqual(
      [results["full.r"].message, results["empty.r"].message],
      ["[('a.txt', b'1'), ('b.txt', b'2')]", "[]"],
    );
  });

  describe("probes", () => {
    const counting = `
      def process(dataset):
          open("runs.log", "a").write("x")
          return {"rows": len(list(dataset.iter_rows())), "top": "A", "tiny": 1e-7, "none": float("nan")}`;

    it("yield metrics, of which show chooses, and each tells of its end", async () => {
      const rules =
        HEAD +
        block("probe p", counting, "show: rows, tiny, none") +
        block("probe one", "def process(): return 2 ** 70") +
        block("probe off", "1 / 0", "active: false");
      const heard: string[] = [];
      const report = await project
        .write({ "rules.dqrule": rules })
        .run({ dates: ["2026-11-26"], onResult: ({ id, outcome }) => heard.push(`${id} ${outcome}`) });
      assert.deepEqual(
        report.metrics.map(({ name, value }) => [name, value]),
        [
          ["rows", "3"],
          ["tiny", "0.0000001"],
          ["none", null],
          ["value", "1180591620717411303424"],
        ],
      );
      assert.deepEqual([report.results, heard.sort()], [[], ["t.off skipped", "t.one pass", "t.p pass"]]);
    });

    it("run once for the rules that ask, selected or not", async () => {
      const rules = ["last_values['rows'].get_value() + 1", "last_values['python:top:p'].get_value()"].map(
        (value, at) => block(`rule r${at}`, returning(`'OK', ${value}`)),
      );
      const own = new TestProject({ "t.csv": CSV });
      const results = await own.results(HEAD + block("probe p", counting) + rules.join(""), {
        selection: { rules: ["t.r*"] },
      });
      assert.deepEqual(
        Object.values(results).map(({ message }) => message),
        ["4", "A"],
      );
      assert.equal(readFileSync(own.path("runs.log"), "utf8"), "x");
    });

    it("are errors when they fail, and so are the rules that needed them alone", async () => {
      const probes =
        block("probe bad", "def process(): return {'a': [1]}") + block("probe good", "def process(): return {'b': 1}");
      assert.deepEqual(await verdicts(["'OK', last_values.get('a')", "'OK', last_values['b'].get_value()"], probes), [
        'error: There is no metric "a", and the probe t.bad failed.',
        "pass: 1",
      ]);
      const { status, stdout } = project.cli(["run", "--rule", "t.bad"]);
      assert.equal(status, 2);
      assert.match(stdout, /ERROR t.bad.*\n.*The metric "a" is a value of the type list/);
    });

    it("leave no doubt about a name", async () => {
      const probes = block("probe a", "def process(): return 1") + block("probe b", "def process(): return 2");
      const asked = [
        "last_values['value']",
        "last_values['records:COUNT_RECORD']",
        "last_values['col_stats:MIN:amont']",
        "'x' in last_values",
      ];
      assert.deepEqual(
        (
          await verdicts(
            asked.map((value) => `'OK', ${value}`),
            probes,
          )
        ).map((text) => text.replace(/ \(rules.*/, "")),
        [
          "error: More than one probe yields \"value\". Ask for 'python:value:a' or 'python:value:b'.",
          'error: KeyError: There is no metric "records:COUNT_RECORD". Did you mean records:COUNT_RECORDS?',
          'error: KeyError: t has no column "amont". Did you mean amount?',
          "pass: False",
        ],
      );
    });
  });
});
