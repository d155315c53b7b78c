export type Check = "numeric" | "fluctuation" | "auto";

export type FluctuationMethod =
  | "day_1"
  | "day_7"
  | "day_30"
  | "day_1_7_30"
  | "avg_7d"
  | "avg_30d"
  | "previous_cycle"
  | "variance_7d"
  | "variance_30d";

export type Method = "value" | FluctuationMethod | "dynamic";

/** The condition that raises `warn` or `fail`. Bounds are exact decimals; a duration's are seconds. */
export interface Threshold {
  readonly operator: ">" | ">=" | "<" | "<=" | "=" | "!=" | "outside" | "between";
  readonly bound: string;
  /** The upper end, for `outside` and `between`. */
  readonly upper?: string;
  readonly unit: "number" | "percent" | "duration";
  /** As it reads in a message: `> 24h`. */
  readonly text: string;
}

export interface Thresholds {
  readonly warn: Threshold | undefined;
  readonly fail: Threshold | undefined;
}

/** Defaults are filled in: a numeric check on failed rows with no threshold has `fail: > 0`. */
export type Judging =
  | ({ readonly check: "numeric"; readonly verify: "value" } & Thresholds)
  | ({
      readonly check: "fluctuation";
      readonly verify: FluctuationMethod;
      readonly direction: "both" | "up" | "down";
    } & Thresholds)
  | { readonly check: "auto"; readonly verify: "dynamic"; readonly sensitivity: "low" | "medium" | "high" };
