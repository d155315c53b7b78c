import type { Token } from "../tokens";

function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.split(/\s+/));
}

/** An operand can follow these. */
const OPENERS = wordSet(`select distinct all where and or xor not on when then else case by having between like ilike
  rlike regexp glob from for qualify div mod both leading trailing symmetric`);

/** These are never a bare column or alias. */
const RESERVED = wordSet(`select distinct all from where and or not on using when then else case end by having between
  like ilike in is as join inner left right full outer cross natural lateral straight_join union intersect except group
  order limit with null true false exists asc desc collate isnull notnull`);

/** After a table these start something else, though elsewhere they can be names. */
const AFTER_TABLE = wordSet(`offset fetch window qualify for tablesample pivot unpivot match_recognize asof anti semi
  positional use force ignore indexed partition`);

/** These can stand as an operand without being a column. */
const BUILT_IN_VALUES = wordSet(`current_date current_time current_timestamp current_user current_role current_schema
  current_catalog current_path session_user system_user user localtime localtimestamp utc_date utc_time utc_timestamp
  interval array row binary unknown default any some values table partition rows range groups unbounded current preceding
  following both leading trailing symmetric rollup cube grouping lambda escape similar at timestamp time double character
  char signed unsigned decimal date datetime integer int varchar text numeric boolean json key value nfc nfd nfkc nfkd
  year quarter month week day hour minute second millisecond microsecond epoch century decade millennium dow doy isodow
  isoyear timezone timezone_hour timezone_minute year_month day_of_week day_of_month day_of_year year_of_week yow
  milliseconds microseconds rowid _rowid_ oid ctid xmin xmax cmin cmax tableoid _rowid filename div mod xor regexp rlike
  glob match sql_no_cache sql_calc_found_rows distinctrow high_priority`);

function among(words: ReadonlySet<string>, token: Token | undefined): boolean {
  return token?.kind === "word" && words.has(token.text.toLowerCase());
}

export function isNameToken(token: Token | undefined): token is Token {
  return token?.kind === "word" || token?.kind === "quoted";
}

export function isReserved(token: Token | undefined): boolean {
  return among(RESERVED, token);
}

export function canBeAlias(token: Token | undefined): token is Token {
  return isNameToken(token) && !isReserved(token) && !among(AFTER_TABLE, token);
}

export function mayBeBuiltIn(token: Token): boolean {
  return among(BUILT_IN_VALUES, token);
}

export function opensOperand(previous: Token | undefined): boolean {
  if (!previous) return true;
  return previous.kind === "symbol" ? !/^([)\]}.@:$#]|::)$/.test(previous.text) : among(OPENERS, previous);
}
