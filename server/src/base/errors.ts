// Code decides what to do from an error's code and details, never from its message, so any message can be reworded.
import type { Fix, Location } from "./text/location";

export type UserErrorCode =
  /** What a rule file says cannot be run as it is written. */
  | "invalid"
  | "unknown-table"
  | "unknown-column"
  /** An option, an argument or a form's field is wrong. */
  | "usage"
  | "not-found"
  /** A change would overwrite or break something, or what it was made for has changed. */
  | "conflict"
  | "limit"
  /** A file could not be read or written. */
  | "file"
  /** The data holds a value that the rule cannot use. */
  | "bad-data"
  /** A script, a probe or a query that was needed gave no result. */
  | "no-result";

export interface UserErrorDetails {
  readonly fixes?: readonly Fix[];
  /** The template that the message already names as the place of the fault. */
  readonly template?: string;
}

/** A fault in what the user wrote or asked for. Its message is fit to show as it is. */
export class UserError extends Error {
  constructor(
    readonly code: UserErrorCode,
    message: string,
    readonly location?: Location,
    readonly details: UserErrorDetails = {},
  ) {
    super(message);
  }
}
