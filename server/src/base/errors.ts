import type { Fix, Location } from "./text/location";

/** A fault in what the user wrote or asked for. Its message is fit to show as it is. */
export class UserError extends Error {
  constructor(
    message: string,
    readonly location?: Location,
    readonly fixes?: readonly Fix[],
  ) {
    super(message);
  }
}
