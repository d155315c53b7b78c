import { blockName, claimName } from "../../language/syntax/names";
import type { Profile } from "../profile";
import type { Proposal } from "../proposal";
import { type Neighbours, proposeKeys, proposeReferences } from "./keys";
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
  const proposals = [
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
  ];
  const taken = new Set<string>();
  return proposals.map((proposal) => ({ ...proposal, name: claimName(blockName(proposal.name.toLowerCase()), taken) }));
}
