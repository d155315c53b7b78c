import { UserError } from "../../base/errors";
import type { Descriptor } from "../descriptor";
import { zoneOffsets } from "../offsets";
import type { Operand } from "../spelling";
import { ARGUMENT_MACROS } from "./arguments";
import { CHECKSUM_MACROS } from "./checksums";
import { COMPARISON_MACROS } from "./comparison";
import type { MacroContext, Macros } from "./definition";
import { KEY_MACROS } from "./keys";
import { MEMBERSHIP_MACROS } from "./membership";
import { MULTIPLE_MACROS } from "./multiples";
import { NUMBER_MACROS } from "./numbers";
import { OR_NULL_MACROS } from "./or-null";
import { ORDER_MACROS } from "./order";
import { TEXT_MACROS } from "./text";
import { TIME_MACROS } from "./time";

/** Every dialect has all of these. Their help is also the reference page's. */
export const MACROS: Macros = {
  ...COMPARISON_MACROS,
  ...MEMBERSHIP_MACROS,
  ...KEY_MACROS,
  ...ORDER_MACROS,
  ...OR_NULL_MACROS,
  ...TEXT_MACROS,
  ...CHECKSUM_MACROS,
  ...NUMBER_MACROS,
  ...MULTIPLE_MACROS,
  ...TIME_MACROS,
  ...ARGUMENT_MACROS,
};

const TESTS_OF_TEXT = new Set([...Object.keys({ ...TEXT_MACROS, ...CHECKSUM_MACROS }), "is_numeral"]);

/** The SQL of `${name(a, b)}`. Throws a `UserError` for operands that make no sense. */
export function writeMacro(
  name: string,
  operands: readonly Operand[],
  dialect: Descriptor,
  context: MacroContext,
): string {
  const macro = Object.hasOwn(MACROS, name) ? MACROS[name] : undefined;
  if (!macro) throw new UserError("invalid", `There is no macro "${name}".`);
  const required = macro.takes.filter((operand) => !operand.endsWith("?")).length;
  if (operands.length < required || operands.length > macro.takes.length) {
    throw new UserError("invalid", `The macro is called as ${name}(${macro.takes.join(", ")}).`);
  }
  const { timezone, nowMs, onStrayTest } = context;
  // To copy the descriptor would cost more than most macros do.
  const writer = Object.assign(Object.create(dialect) as Descriptor, {
    ...(onStrayTest && reportingStrayTests(dialect, onStrayTest)),
    toText: (TESTS_OF_TEXT.has(name) && dialect.toWrittenText) || dialect.toText,
    timezone,
    nowMs,
    offsets: () => zoneOffsets(timezone, nowMs),
  });
  return macro.write(writer, ...operands);
}

function reportingStrayTests(
  { isNaN, storedAs }: Descriptor,
  report: (sql: string) => void,
): Pick<Descriptor, "isNaN" | "storedAs"> {
  return {
    isNaN(operand) {
      report(operand.sql);
      return isNaN(operand);
    },
    storedAs:
      storedAs &&
      ((sql, type) => {
        if (type === "number") report(sql);
        return storedAs(sql, type);
      }),
  };
}
