import { Path } from "../base/text";
import type { Finding } from "../base/types";
import { Check, FindingText } from "../base/widgets";
import type { Sitting } from "./sitting";

/** A finding, and for a held file the box that approves that one file. */
export function Approvable({
  finding,
  sitting,
  named,
}: {
  finding: Finding;
  sitting: Sitting;
  named?: boolean;
}) {
  const { hold } = finding;
  return (
    <>
      <span class="grow">
        <FindingText finding={finding} named={named} />
      </span>
      {typeof hold === "number" && (
        <Check
          checked={sitting.approved.has(hold)}
          set={(approved) => sitting.action.run(() => sitting.approve(hold, approved))}
        >
          Approve
          <span class="aside">
            {" "}
            <Path>{finding.path}</Path>
          </span>
        </Check>
      )}
    </>
  );
}
