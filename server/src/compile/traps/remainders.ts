import type { Trap } from "../expressions/tree";

/** Under loose types, `%` cuts both sides to integers, so `2.5 % 1` would be 0. */
export const remainders: Trap = ({ form, name, parts }, tree) => {
  const loose = tree.dialect.looseTypes;
  return loose && form === "operator" && name === "%" ? tree.fill(loose.remainder, ...parts) : undefined;
};
