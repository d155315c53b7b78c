/** A user's text, made to read in Markdown as it was written. */
export function plain(text: string): string {
  return text.replace(/[\\`*_{}[\]()<>#+!|~&$-]/g, "\\$&");
}

/** A fence longer than any run of backticks in the code, so that the code cannot end it. */
export function fenced(code: string, language = "dqrule"): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

export function paragraphs(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
