import { scoreOf } from "../../judge/score";
import { IF_EMPTY } from "../../model/dataset";
import type { Dataset, Probe, Rule } from "../../model/types";
import type { LastSeen, Outcome } from "../../protocol/runs";
import { counted } from "../../text/prose";
import { fingerprintOf } from "./fingerprint";
import type { Kept, LastOutcomes } from "./last-outcomes";

const WORST_FIRST: readonly Outcome[] = ["error", "fail", "warn", "no_data", "pass", "skipped"];

type Seen = Kept & LastSeen;

export function ownIdOf({ name }: Dataset): string {
  return `${name}.${IF_EMPTY}`;
}

/** A rule that stands alone also answers for its table being empty. */
export function standingOfRule(subject: Rule | Probe, outcomes: LastOutcomes): Seen | undefined {
  const last = seen(subject.id, subject, outcomes);
  const empty = subject.dataset.standalone ? emptinessOf(subject.dataset, outcomes) : undefined;
  return last && empty ? worstOf([last, empty]) : last;
}

/** The rules that one `each` makes. */
export function standingOfGroup(rules: readonly Rule[], outcomes: LastOutcomes): LastSeen | undefined {
  const all = rules.flatMap((rule) => standingOfRule(rule, outcomes) ?? []);
  const worst = worstOf(all);
  if (!worst) return undefined;
  const count = all.filter(({ outcome }) => outcome === worst.outcome).length;
  const summary = `${count < rules.length ? `${count} of ` : ""}${counted(rules.length, "column")}`;
  return { ...together(worst, all), summary };
}

/** The score comes from each rule's last outcome, so it follows a rule that is run alone. It needs all, on one date. */
export function standingOfDataset(dataset: Dataset, outcomes: LastOutcomes): LastSeen | undefined {
  const subjects = [...dataset.rules, ...dataset.probes];
  const members = subjects.flatMap((subject) => seen(subject.id, subject, outcomes) ?? []);
  const empty = emptinessOf(dataset, outcomes);
  const all = [...members, ...(empty ? [empty] : [])];
  const worst = worstOf(all);
  if (!worst) return undefined;
  const base = { ...together(worst, all), hasFailedRows: false };
  if (empty?.summary) return { ...base, summary: empty.summary, isOwnFault: empty.outcome !== "pass" };

  const active = dataset.rules.filter((rule) => rule.active);
  const scored = active.flatMap((rule) => seen(rule.id, rule, outcomes) ?? []).filter(({ date }) => date === base.date);
  if (scored.length < active.length)
    return { ...base, summary: `${scored.length} of ${counted(active.length, "rule")} run` };
  const score = worst.outcome === "skipped" ? null : scoreOf(scored, false);
  if (score === null) return { ...base, summary: "no score" };
  if (score >= (dataset.minScore ?? 0)) return { ...base, summary: `score ${score}` };
  return { ...base, outcome: "fail", summary: `score ${score}, below ${dataset.minScore}`, isOwnFault: true };
}

function emptinessOf(dataset: Dataset, outcomes: LastOutcomes): Seen | undefined {
  return seen(ownIdOf(dataset), dataset, outcomes);
}

function seen(id: string, subject: Dataset | Rule | Probe, outcomes: LastOutcomes): Seen | undefined {
  const kept = outcomes.get(id);
  return kept && { ...kept, isStale: kept.fingerprint !== fingerprintOf(subject) };
}

function worstOf(all: readonly Seen[]): Seen | undefined {
  return all.toSorted((a, b) => WORST_FIRST.indexOf(a.outcome) - WORST_FIRST.indexOf(b.outcome))[0];
}

function together({ outcome }: Seen, all: readonly Seen[]): Omit<LastSeen, "summary"> {
  const { date, at } = all.reduce((newest, each) => (each.at > newest.at ? each : newest));
  const any = (flag: "isStale" | "hasFailedRows"): boolean => all.some((each) => each[flag]);
  return { outcome, date, at, isStale: any("isStale"), hasFailedRows: any("hasFailedRows") };
}
