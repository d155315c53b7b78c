/** Offsets in UTF-16 units into a file's text as it was read, so CRLF counts as two. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** `file` is relative to the project's root, with forward slashes. */
export interface Location extends Span {
  readonly file: string;
}

export type Severity = "error" | "warning" | "info";

export interface TextEdit {
  readonly location: Location;
  readonly text: string;
}

export interface Fix {
  readonly title: string;
  readonly edits: readonly TextEdit[];
}

export interface Diagnostic {
  readonly location: Location;
  readonly severity: Severity;
  readonly code: string;
  readonly message: string;
  readonly related?: readonly { readonly location: Location; readonly message: string }[];
  readonly fixes?: readonly Fix[];
  /** The setting that the message asks for, and the value that it gives as an example. */
  readonly wanted?: { readonly key: string; readonly value?: string };
  /** The template that the message names as the place of the fault. */
  readonly template?: string;
}

/** The end counts as inside, because a cursor just after a word is still on it. */
export function touches(span: Span, offset: number): boolean {
  return span.start <= offset && offset <= span.end;
}

export function replaceWith(location: Location, text: string): Fix {
  return { title: `Change to ${text}`, edits: [{ location, text }] };
}

export function contains(outer: Location, inner: Location): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

/** In the order of the files, and without those that `each` or a template's rules found more than once. */
export function distinct(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const byKey = new Map(
    diagnostics.map((each) => [`${each.location.file} ${each.location.start} ${each.message}`, each]),
  );
  const order = ({ location: a }: Diagnostic, { location: b }: Diagnostic): number =>
    a.file === b.file ? a.start - b.start : a.file < b.file ? -1 : 1;
  return [...byKey.values()].sort(order);
}
