import { UserError } from "../../base/errors";
import type { Macro, MacroContext } from "../dialect";
import type { Spelling } from "../spelling";
import { ARGUMENT_MACROS } from "./arguments";
import { CHECKSUM_MACROS } from "./checksums";
import { COMPARISON_MACROS } from "./comparison";
import type { Macros } from "./definition";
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

export function macrosFor(spelling: Spelling): Readonly<Record<string, Macro>> {
  const macros = Object.entries(MACROS).map(([name, { takes, write }]): [string, Macro] => [
    name,
    (operands, context) => {
      const required = takes.filter((operand) => !operand.endsWith("?")).length;
      if (operands.length < required || operands.length > takes.length) {
        throw new UserError(`The macro is called as ${name}(${takes.join(", ")}).`);
      }
      const toText = (TESTS_OF_TEXT.has(name) && spelling.toWrittenText) || spelling.toText;
      return write({ ...spelling, ...reportingStrayTests(spelling, context), toText, ...context }, ...operands);
    },
  ]);
  return Object.fromEntries(macros);
}

function reportingStrayTests(spelling: Spelling, { onStrayTest }: MacroContext): Partial<Spelling> {
  if (!onStrayTest) return {};
  const storedAs = spelling.storedAs?.bind(spelling);
  return {
    isNaN(operand) {
      onStrayTest(operand.sql);
      return spelling.isNaN(operand);
    },
    ...(storedAs && {
      storedAs(sql, type) {
        if (type === "number") onStrayTest(sql);
        return storedAs(sql, type);
      },
    }),
  };
}
