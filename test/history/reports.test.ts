import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { addDays } from "../../server/src/base/time/dates";
import { TestProject } from "../support/project";
import { csvOfDays } from "./support";

const HOSTILE = `</pre><script>alert("x")</script> & ]]> [a](http://b.example) | *c* @d 50%`;
const DAYS = Object.fromEntries(
  [10, 10, 11, 9, 30, 10, 10, 4].map((count, day) => [addDays("2026-05-01", day), count]),
);
const project = new TestProject({
  "quality/project.dqrule": "project\n",
  "quality/t.csv": csvOfDays(DAYS),
  "quality/notes.csv": `note\n"${HOSTILE.replaceAll('"', '""')}\u0001\n::error::forged\uffff"\n`,
  "quality/a,b.dqrule": `
    dataset t
      file: t.csv
      partition: day
      date: latest
      owner: sales
      min_score: 99.5
      rule fine
        expect: amount > 0
      rule volume
        metric: count(*)
        verify: avg_7d
        warn: > 50%
      rule young
        metric: sum(amount)
        verify: dynamic
    dataset notes
      file: notes.csv
      rule clean
        title: ${HOSTILE}
        owner: ${HOSTILE}
        expect: note = ''
      rule broken
        expect: missing > 0
      rule off
        active: false
        expect: true
    denoise sale
      date: 2026-05-05
      rules: t.*
  `,
});
const run = (args: string[], env = {}) => project.cli(["run", "quality", "--now", "2026-06-01", ...args], env);

/** Python's parsers judge the markup. Gives each element as its tag, its attributes and its own text. */
function elementsOf(
  format: "xml" | "html",
  text: string,
): [tag: string, attributes: Record<string, string>, text: string][] {
  const scripts = {
    xml: "from xml.etree.ElementTree import fromstring\nfound = [[e.tag, e.attrib, e.text or ''] for e in fromstring(data).iter()]",
    html: `from html.parser import HTMLParser
found = [['', {}, '']]
class Parser(HTMLParser):
    def handle_starttag(self, tag, attributes): found.append([tag, dict(attributes), ''])
    def handle_data(self, text): found[-1][2] += text
Parser().feed(data.decode())`,
  };
  const script = `import json, sys\ndata = sys.stdin.buffer.read()\n${scripts[format]}\nprint(json.dumps(found))`;
  return JSON.parse(
    execFileSync(process.env.DQRULE_PYTHON ?? "python3", ["-c", script], { input: text, encoding: "utf8" }),
  );
}

describe("the JUnit report", () => {
  it("has a case for each result and score, and keeps data as text", () => {
    const { status, stdout } = run(["--format", "junit", "--rows", "1"]);
    const elements = elementsOf("xml", stdout);
    assert.equal(status, 2);
    assert.deepEqual(elements[0]![1], { name: "dqrule", tests: "7", failures: "2", errors: "1", skipped: "2" });
    const cases = elements.flatMap(([tag, { name }], index) =>
      tag === "testcase" ? `${name} ${elements[index + 1]![0]}` : [],
    );
    assert.deepEqual(cases, [
      ...["t.fine system-out", "t.volume system-out", "t.young skipped", "t.min_score failure"],
      ...["notes.clean failure", "notes.broken error", "notes.off skipped"],
    ]);
    assert(
      elements.some(([tag, , text]) => tag === "failure" && text.startsWith(`fail: ${HOSTILE}\n1 of 1 row fails`)),
    );
  });

  it("names each date of a range, and fails what --fail-on blocks", () => {
    const elements = elementsOf(
      "xml",
      run(["--format", "junit", "--rule", "t.young", "--date", "2026-05-04..2026-05-05", "--fail-on", "no_data"])
        .stdout,
    );
    const cases = elements.flatMap(([tag, { name }], index) =>
      tag === "testcase" ? `${name} ${elements[index + 1]![0]}` : [],
    );
    assert.deepEqual(cases.slice(0, 2), ["t.young [2026-05-04] failure", "t.young [2026-05-05] skipped"]);
  });
});

describe("the GitHub report", () => {
  const env = { GITHUB_WORKSPACE: project.root, GITHUB_STEP_SUMMARY: project.path("summary.md") };

  it("annotates each rule's line, gravest first, and lets no data start a command", () => {
    const lines = run(["--format", "github", "--rows", "1"], env).stdout.trimEnd().split("\n");
    assert.deepEqual(
      lines.map((line) => /^::.*?::/.exec(line)?.[0] ?? line),
      [
        "::error file=quality/a%2Cb.dqrule,line=1,title=t::",
        "::error file=quality/a%2Cb.dqrule,line=22,title=ERROR notes.broken::",
        "::error file=quality/a%2Cb.dqrule,line=18,title=FAIL notes.clean::",
        "::warning file=quality/a%2Cb.dqrule,line=9,title=WARN t.volume::",
        "::notice file=quality/a%2Cb.dqrule,line=13,title=NO DATA t.young::",
        "Not everything could run: 1 could not run, 1 failed, 1 warned, 1 had no data, 1 passed, 1 skipped",
      ],
    );
    assert.match(lines[2]!, / 50%25%0A1 of 1 row fails%0A/);
  });

  it("adds to the job summary, where no text becomes Markdown", () => {
    project.write({ "summary.md": "Earlier step\n" });
    run(["--format", "github"], env);
    const summary = readFileSync(env.GITHUB_STEP_SUMMARY, "utf8");
    const owner = String.raw`&lt;/pre&gt;&lt;script&gt;alert("x")&lt;/script&gt; &amp; \]\]&gt; \[a\](http\://b.example) \| \*c\* \@d 50%`;
    assert(summary.startsWith("Earlier step\n## Data quality: not everything could run\n"));
    assert(summary.includes(`| FAIL | notes.clean | 2026-06-01 | 1 of 1 row fails | ${owner} |\n`), summary);
    assert(summary.includes("| t | 2026-05-08 | 99, below 99.5 |"));
  });
});

describe("the HTML report", () => {
  it("is one page that loads nothing, with scores, failures first, owners and charts", () => {
    const { stdout } = run([
      "--format",
      "json",
      "--rows",
      "1",
      "--history",
      "for-page",
      "--also",
      "html=out/report.html",
    ]);
    assert.equal(JSON.parse(stdout).blocked, true);
    const elements = elementsOf("html", readFileSync(project.path("out/report.html"), "utf8"));
    const texts = (wanted: string) => elements.filter(([tag]) => tag === wanted).map(([, , text]) => text.trim());
    assert.deepEqual(
      elements.filter(([tag, { src, href }]) => tag === "script" || src || href),
      [],
    );
    assert.deepEqual(texts("h2"), ["Datasets", "Needs attention", "Owners", "Other rules"]);
    assert.deepEqual(texts("strong"), [
      "99",
      "notes.broken",
      "notes.clean",
      "t.volume",
      "t.young",
      "t.fine",
      "notes.off",
    ]);
    assert(texts("td").includes(HOSTILE) && texts("td").some((cell) => cell.startsWith(`${HOSTILE}\\u0001\n::error`)));
    assert(texts("title").includes("2026-05-08 WARN: 4 rows, down 60% on the 7-day average of 10 (warn > 50%)"));
    assert.equal(elements.filter(([tag, attributes]) => tag === "rect" && attributes.class === "quiet").length, 2);
  });

  it("holds no row unless asked to, and charts a run that is not recorded", () => {
    const { stdout } = run([
      "--format",
      "html",
      "--no-record",
      "--history",
      "none",
      "--date",
      "2026-05-07..2026-05-08",
    ]);
    assert.doesNotMatch(stdout, /forged/);
    assert.match(stdout, /2 values from 2026-05-07 to 2026-05-08/);
  });

  it("is refused at once when --also names no format and file", () => {
    assert.match(run(["--also", "report.html"]).stderr, /such as html=report\.html/);
  });
});
