import type { DialectName } from "../language/sql/tokens";

const EVERYWHERE = `all and as between case check collate constraint create cross current_date current_time
  current_timestamp default distinct else except exists false for foreign from full group having in inner intersect
  into is join left like limit natural not null on or order outer primary references right select table then to true
  union unique using when where with`;

const POSTGRES = `analyse analyze any array asc asymmetric authorization binary both cast collation column concurrently
  current_catalog current_role current_schema current_user deferrable desc do end fetch freeze grant ilike initially
  isnull lateral leading localtime localtimestamp notnull offset only overlaps placing returning session_user similar
  some symmetric system_user tablesample trailing user variadic verbose window`;

const OWN: Record<DialectName, string> = {
  sqlite: `add alter autoincrement cast commit deferrable delete drop escape index indexed insert isnull nothing
    notnull raise returning set transaction update values`,
  duckdb: `${POSTGRES} anti asof at by describe glob lambda pivot pivot_longer pivot_wider positional qualify semi show
    summarize unpack unpivot`,
  postgres: POSTGRES,
  mysql: `accessible add alter analyze asc asensitive before bigint binary blob both by call cascade change char
    character column condition continue convert cube cume_dist current_role current_user cursor database databases
    day_hour day_microsecond day_minute day_second dec decimal declare delayed delete dense_rank desc describe
    deterministic distinctrow div double drop dual each elseif empty enclosed escaped exit explain fetch first_value
    float force fulltext function generated get grant grouping groups high_priority hour_microsecond hour_minute
    hour_second if ignore index infile inout insensitive insert int integer interval iterate json_table key keys kill
    lag last_value lateral lead leading leave linear lines load localtime localtimestamp lock long longblob longtext
    loop low_priority match maxvalue mediumblob mediumint mediumtext minute_microsecond minute_second mod modifies
    nth_value ntile numeric of offset optimize option optionally out outfile over partition percent_rank precision
    procedure purge range rank read read_write reads real recursive regexp release rename repeat replace require
    resignal restrict return returning revoke rlike row row_number rows schema schemas second_microsecond sensitive
    separator set show signal smallint spatial specific sql sqlexception sqlstate sqlwarning ssl starting stored
    straight_join system terminated tinyblob tinyint tinytext trailing trigger undo unlock unsigned update usage use
    utc_date utc_time utc_timestamp values varbinary varchar varying virtual while window write xor year_month zerofill`,
  trino: `alter by cast cube current_catalog current_path current_role current_schema current_user deallocate delete
    describe drop end escape execute extract grouping insert json_array json_exists json_object json_query json_table
    json_value listagg localtime localtimestamp normalize prepare recursive rollup skip trim uescape unnest values`,
};

/** PostgreSQL alone folds a bare name to lower case and then minds the case. */
export function quotingTest(dialect: DialectName): (name: string) => boolean {
  const plain = dialect === "postgres" ? /^[a-z_][a-z\d_]*$/ : /^[A-Za-z_]\w*$/;
  let reserved: ReadonlySet<string> | undefined;
  return (name) => {
    reserved ??= new Set(`${EVERYWHERE} ${OWN[dialect]}`.split(/\s+/));
    return !plain.test(name) || reserved.has(name.toLowerCase());
  };
}
