/** The words that engines' own messages are made of. Any other word in a message may be a cell. */
export const ERROR_WORDS: ReadonlySet<string> = new Set(
  `a abs access addition after aggregate all allocate allowed already ambiguous an and any are argument arguments array as at
  bad base be because been before between big bigint binary binder block blob bool boolean bound bounds brackets but by byte
  bytes call can cannot case cast casting casts catalog change char character characters check clause closed collation
  collations column columns compare compile complex condition constraint contain contains conversion convert converted
  correct corrupt could csv data database date datetime day decimal decode denied depth destination detected device did
  different digit disk divide division do document does double duplicate during each element elements empty encoding
  encountered end enough enum error escape even exceed exceeded exceeds execute exist exists expected explicit expression
  extract failed field file find finite first fit float for format found from full function got greater group has have hour
  hugeint illegal image in incomplete incorrect index inf infinity input instead int int128 int16 int32 int64 int8 integer
  internal interval into invalid io is it its json key keys large least left length less limit line list literal log
  logarithm long malformed many map match matches maximum memory minimum minute mismatch missing misuse mix mm month more
  most multiple multiplication must name nan near negative nested no non not null number numeric object of offset on one only
  open operand operands operation operator or order out outside overflow parameter parentheses parquet parse parser parsing
  path pattern per permission position positive power precision present quantifier query range read reading real recognized
  recursion recursive regex regexp regular relation represented required requires result return returned returning returns
  right root row rows same scalar scale schema second select sequence set should single size small smallint source space
  specified specifier square ss stack start statement step string struct sub subquery subqueries subscript substring
  subtraction such support supported syntax t table take temporary term terms text than that the this time timeout timestamp
  timestamptz timezone tinyint to token too trailing transaction true false truncated trying type types unable unbalanced
  balanced undefined underflow unexpected unicode unique unknown unmatched unrecognized unsigned unsupported unterminated use
  used using utc utf utf8 uuid valid value values varbinary varchar view violation was when where which while window with
  within without write wrong year yyyy dd hh us zero zone`.split(/\s+/),
);
