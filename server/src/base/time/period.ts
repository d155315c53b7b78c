import { cached } from "../text/groups";
import { type Day, DAY_MS, utcDate } from "./dates";
import { dateAt, endOfDay, type Moment, startOfDay } from "./zones";

/**
 * The stretch of time whose rows a rule judges at once, which users know as the data date. Only this class knows how
 * long one is. Equal periods are the same object, so they work with `===` and as the keys of maps.
 */
export class Period {
  private static readonly known = new Map<number, Period>();

  private constructor(
    private readonly ordinal: number,
    /** The calendar day in which it starts, for `${date}` and for dated paths. */
    readonly day: Day,
  ) {}

  /** Takes what `toString` gives. */
  static of(text: string): Period {
    return Period.numbered(Date.parse(text) / DAY_MS);
  }

  /** The period that holds an instant. */
  static at(epochMs: number, zone: string): Period {
    return Period.of(dateAt(epochMs, zone));
  }

  private static numbered(ordinal: number): Period {
    return cached(Period.known, ordinal, () => new Period(ordinal, utcDate(ordinal * DAY_MS)));
  }

  plus(count: number): Period {
    return Period.numbered(this.ordinal + count);
  }

  /** How many periods later than `other` this one is. */
  since(other: Period): number {
    return this.ordinal - other.ordinal;
  }

  isBefore(other: Period): boolean {
    return this.ordinal < other.ordinal;
  }

  isAfter(other: Period): boolean {
    return this.ordinal > other.ordinal;
  }

  /** This one, `last`, and all between them. */
  through(last: Period): Period[] {
    return Array.from({ length: last.since(this) + 1 }, (_, offset) => this.plus(offset));
  }

  /** The periods just before this one, nearest first. */
  preceding(count: number): Period[] {
    return Array.from({ length: count }, (_, index) => this.plus(-1 - index));
  }

  start(zone: string): Moment {
    return startOfDay(this.day, zone);
  }

  /** The first moment that no longer belongs to it. */
  end(zone: string): Moment {
    return endOfDay(this.day, zone);
  }

  /** As reports and history write it. */
  toString(): string {
    return this.day;
  }
}

/** The lower bound of a range that has none. Its start is in the year 1 in every zone. */
export const FIRST_PERIOD: Period = Period.of("0001-01-03");

/** Compares for `sort`. */
export function oldestFirst(one: Period, other: Period): number {
  return one.since(other);
}
