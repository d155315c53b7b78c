// Code decides what to do from an error's class and details, never from its message, so any message can be reworded.
import type { Fix, Location } from "./text/location";

export interface UserErrorDetails {
  /** The code of the diagnostic that shows it. */
  readonly code?: "unknown-table" | "unknown-column";
  readonly fixes?: readonly Fix[];
  /** The template that the message already names as the place of the fault. */
  readonly template?: string;
}

/** A fault in what the user wrote or asked for. Its message is fit to show as it is. */
export class UserError extends Error {
  constructor(
    message: string,
    readonly location?: Location,
    readonly details: UserErrorDetails = {},
  ) {
    super(message);
  }
}
