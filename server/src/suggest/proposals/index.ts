import { blockName, freeName } from "../../language/syntax/names";
import type { Profile } from "../profile";
import type { Proposal } from "../proposal";
import { proposeKeys, proposeReferences, type Neighbours } from "./keys";
import { proposeForNumbers } from "./numbers";
import { proposeNullShare, proposeRequired, proposeVolume } from "./presence";
import { proposeForText } from "./text";
import { proposeForTimes } from "./times";

export async function propose(
  profile: Profile,
  key: readonly string[],
  neighbours: Neighbours,
  nowMs: number,
): Promise<Proposal[]> {
  return named([
    ...proposeKeys(profile, key),
    ...(await proposeReferences(profile, neighbours)),
    ...proposeRequired(profile, key),
    ...profile.columns.flatMap((column) => [
      ...proposeNullShare(column, profile),
      ...(column.role === "text" ? proposeForText(column) : []),
      ...(column.role === "number" && !key.includes(column.name) ? proposeForNumbers(column) : []),
    ]),
    ...proposeForTimes(profile, nowMs),
    ...proposeVolume(profile),
  ]);
}

function named(proposals: readonly Proposal[]): Proposal[] {
  const taken = new Set<string>();
  return proposals.map((proposal) => {
    const name = freeName(blockName(proposal.name.toLowerCase()), (other) => taken.has(other));
    taken.add(name);
    return { ...proposal, name };
  });
}
