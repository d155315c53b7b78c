/** Input past these is refused at once. Each is stated in docs/limits.md. */
export const LIMITS = {
  ruleFileBytes: 5_000_000,
  sqlNesting: 200,
  expandedSqlLength: 5_000_000,
  templateDepth: 20,
  eachColumns: 2_000,
  runDays: 3_660,
  baselineDays: 400,
  sampleRows: 10_000,
  sampleCellLength: 10_000,
  gridRows: 10_000_000,
  scriptOutputLength: 100_000,
  fileColumns: 10_000,
  fileRowBytes: 32_000_000,
  wholeFileBytes: 250_000_000,
  workbookBytes: 50_000_000,
} as const;
