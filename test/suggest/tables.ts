/** Made-up tables in the order that their rows arrived, with long tails, rare values, growth and drift. */
export type Value = string | number | null;
export type Rows = Record<string, Value>[];

export const NOW = Date.parse("2026-11-27T08:00:00Z");
const DAY = 86_400_000;

class Dice {
  constructor(private state: number) {}

  next(): number {
    this.state = (Math.imul(this.state, 1_664_525) + 1_013_904_223) >>> 0;
    return (this.state + 0.5) / 2 ** 32;
  }

  below = (limit: number): number => Math.floor(this.next() * limit);
  chance = (share: number): boolean => this.next() < share;
  normal = (mean: number, deviation: number): number =>
    mean + deviation * Math.sqrt(-2 * Math.log(this.next())) * Math.cos(2 * Math.PI * this.next());
  skewed = (median: number, spread: number): number => median * Math.exp(this.normal(0, spread));
  count = (mean: number): number => Math.floor(-mean * Math.log(this.next()));
  /** The earlier ones more often, the last ones hardly ever. */
  pick = <Item>(items: readonly Item[], mean = items.length / 2): Item => items[this.count(mean) % items.length]!;
  hex = (length: number): string => Array.from({ length }, () => this.below(16).toString(16)).join("");
}

const time = (ms: number): string => new Date(ms).toISOString().slice(0, 19).replace("T", " ");
const day = (ms: number): string => time(ms).slice(0, 10);
const padded = (number: number, width: number): string => String(number).padStart(width, "0");

type Maker = (dice: Dice, index: number, at: number, progress: number) => Rows[number];

const MAKERS: Record<string, Maker> = {
  orders: (dice, index, at) => ({
    id: 9_000 + index,
    order_no: `ORD-${9_000 + index}`,
    customer_id: 1 + dice.below(800),
    status: dice.pick(["paid", "shipped", "open", "returned"]),
    amount: dice.skewed(40, 0.9).toFixed(2),
    quantity: 1 + dice.count(1.5),
    currency: dice.pick(["EUR", "USD", "GBP", "CHF", "SEK", "JPY"], 0.8),
    coupon: dice.chance(0.8) ? null : dice.pick(["WELCOME", "SPRING", "VIP", "STAFF", "SORRY", "PRESS"], 0.9),
    created_at: time(at),
    shipped_at: dice.chance(0.1) || at > NOW - 4 * DAY ? null : time(at + dice.next() * 3 * DAY),
  }),
  customers: (dice, index, at) => ({
    customer_id: index + 1,
    email: `user${index}@example.${dice.pick(["com", "org", "net"])}`,
    name: dice.chance(0.0005) ? null : `Customer ${dice.hex(5)}`,
    country: dice.pick(["US", "DE", "GB", "FR", "IN", "BR", "JP", "NO", "IS"], 1.2),
    zip: padded(dice.below(99_999), 5),
    age: dice.chance(0.05) ? null : 18 + Math.round(dice.skewed(20, 0.45)),
    plan: dice.pick(["free", "team", "business"]),
    referrer: dice.pick(["search", "friend", "advert", "blog", "podcast", "fair", "radio", "book"], 0.9),
    balance: dice.normal(200, 60).toFixed(2),
    signed_up: day(at),
  }),
  readings: (dice, index, at, progress) => ({
    sensor_id: `S${padded(index % 12, 3)}`,
    measured_at: time(at),
    temperature: dice.normal(22 - 18 * progress, 3).toFixed(1),
    humidity_pct: Math.min(100, dice.normal(65, 12)).toFixed(0),
    pressure: dice.normal(1013, 8).toFixed(1),
    level: dice.normal(7, 2).toFixed(2),
    meter: (500 + index * 1.7).toFixed(1),
    firmware: `fw${1 + Math.floor(progress * 5)}`,
    latitude: dice.normal(59.9, 0.2).toFixed(5),
  }),
  events: (dice, _, at, progress) => ({
    event_id: [8, 4, 4, 4, 12].map(dice.hex).join("-"),
    kind: dice.pick(["view", "click", "search", "buy", "share", "report", "delete"], 0.8),
    url: `https://example.com/p/${dice.below(500)}`,
    ip: [10, dice.below(256), dice.below(256), dice.below(256)].join("."),
    http_status: dice.pick([200, 304, 404, 500, 503, 429], 0.7),
    duration_ms: Math.round(dice.skewed(120, 1.4)),
    app_version: `3.${Math.floor(progress * 6)}.${dice.below(3)}`,
    channel: progress > 0.7 && dice.chance(0.2) ? "watch" : dice.pick(["web", "phone"]),
    occurred_at: time(at),
  }),
  invoices: (dice, index, at) => ({
    invoice_no: `INV-${day(at).slice(0, 4)}-${padded(index, 5)}`,
    issued_on: day(at),
    due_on: day(at + dice.pick([14, 30, 60]) * DAY),
    total: (dice.skewed(900, 1.2) * (dice.chance(0.001) ? -1 : 1)).toFixed(2),
    tax_rate: dice.pick(["0.19", "0.07", "0.00"]),
    rating: dice.chance(0.25) ? null : 5 - dice.pick([0, 1, 2, 3, 4]),
    department: dice.pick(["Sales", "Support", "Legal", "R&D", "O'Neil's team"]),
    note: dice.chance(0.95) ? null : `See ticket ${dice.below(9_000)}`,
  }),
};

export const TABLES = Object.keys(MAKERS);

/** Its rows arrive evenly over the 200 days before `NOW`. */
export function makeTable(name: string, size: number, seed: number): Rows {
  const dice = new Dice(seed * 7_919 + name.length);
  return Array.from({ length: size }, (_, index) => {
    const progress = index / size;
    return MAKERS[name]!(dice, index, NOW - (1 - progress) * 200 * DAY, progress);
  });
}

export function toCsv(rows: Rows): string {
  return [Object.keys(rows[0]!), ...rows.map(Object.values)].map((cells) => `${cells.join(",")}\n`).join("");
}
