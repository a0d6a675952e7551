import type { Report } from "./protocol.js";

/** A report, with the commit that was checked if the model came from MMS. */
export type SourcedReport = Report & {
  source?: { mms: string; project: string; ref: string; commit: string; blocks: string[] };
};

export class StatewalkVerifier extends HTMLElement {
  /** A model to check in place of the attributes' own. */
  files: File[];
  readonly report: SourcedReport | undefined;
  /** Loads and checks the model again. */
  check(): void;
  /** Ends the check. What is undecided is reported as unknown. */
  stop(): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "statewalk-verifier": StatewalkVerifier;
  }
  interface GlobalEventHandlersEventMap {
    "statewalk-progress": CustomEvent<{ task: string; states?: number; elements?: number }>;
    "statewalk-report": CustomEvent<SourcedReport>;
    "statewalk-error": CustomEvent<{ message: string }>;
  }
}
