// What the page and a worker say to each other, and the data of core/report as JSON.

export interface Request {
  system?: string;
  properties?: string[];
  semantics?: "uml" | "lockstep";
  engine?: "auto" | "explicit";
  set?: string[];
  noReduce?: boolean;
  regionsInOrder?: boolean;
  inputsPending?: number;
  inputs?: string[];
  outerFirst?: boolean;
  ranges?: string[];
  broadcast?: boolean;
  cycle?: string;
  digitise?: boolean;
  timeLimitSeconds?: number;
  memoryLimitMegabytes?: number;
  subset?: boolean;
  accepted?: { rule: string; element: string; reason: string }[];
  from?: Trace;
  generateTests?: boolean;
}

export interface Overview {
  systems: string[];
  obviousSystem: string | null;
  architectures?: string[];
}

export interface Progress {
  task: string;
  states: number;
  depth: number;
  memoryBytes: number;
}

export type Severity = "error" | "warning" | "note";
export type Value = boolean | number | string;

export interface Trace {
  version: number;
  shortest: boolean;
  lifelines: string[];
  /** The lifeline of each state and value that the steps name. */
  owners: Record<string, number>;
  steps: {
    time: number;
    events: { kind: string }[];
    states: string[];
    /** The keys of the active states in diagrams. */
    active: string[];
    values: Record<string, Value>;
  }[];
  loopStart?: number;
  conclusion: string[];
}

export interface Finding {
  severity: Severity;
  message: string;
  element: string;
  accepted?: string;
}

export type Phase = "step" | "initialisation";

export interface Loop {
  system: string;
  phase: Phase;
  definite: boolean;
  ports: string[];
  cycle: string[];
  definitePorts: string[];
  undeclared: string[];
  cycles: string[][];
  cycleCount: number;
  allCounted: boolean;
  delays: [source: string, target: string][];
  element: string;
}

export interface Architecture {
  name: string;
  components: number;
  ports: number;
  connections: number;
  orders: { phase: Phase; ports: string[] }[];
}

export interface Report {
  loops: Loop[];
  architectures?: Architecture[];
  system?: string;
  environment?: { description: string; inputs: string[]; decisions: string[]; otherSignals: string[]; arguments: string[] };
  diagnostics: (Finding & { rule: string; elementId: string; fix: string; place?: Place })[];
  tests?: { covers: string[]; trace: Trace }[];
  /** Why the tests may leave out something that a run can cover. */
  testsDoubt?: string;
  results: {
    name: string;
    check?: string;
    verdict: "holds" | "violated" | "unknown";
    reason: string;
    semantics: "uml" | "lockstep";
    engine: string;
    states: number;
    memoryBytes: number;
    seconds: number;
    value?: number;
    trace?: Trace;
    findings?: (Finding & { consequences?: string[]; trace?: Trace })[];
    /** The keys of the states proved unreachable, or of the transitions proved dead. */
    keys?: string[];
  }[];
}

/** Counted from one, in UTF-16 units. */
export interface Place {
  file: string;
  line: number;
  column: number;
  length: number;
}

/** Described in core/report/src/outline.rs. */
export interface Outline {
  parts: object[];
  activities: object[];
  sheets: object[];
}

export interface Replay {
  trace: Trace;
  departure: { step: number; reason: string } | null;
}

export interface Watched {
  expression: string;
  values: (Value | null)[];
  error: string | null;
}

export type SimulatorCommand =
  | { do: "take"; option: number }
  | { do: "wait"; seconds: number }
  | { do: "settle" | "undo" }
  | { do: "rewind"; steps: number }
  | { do: "random"; steps: number; seed: number };

export interface SimulatorView extends Replay {
  options: { label: string; part: number }[];
  hasMoreOptions: boolean;
  canWait: boolean;
  nextEvent: number | null;
  deadline: number | null;
}

export type Job =
  | { type: "overview" }
  | { type: "validate" | "check" | "outline" | "simulator"; request: Request }
  | { type: "obey"; command: SimulatorCommand }
  | { type: "replay"; request: Request; trace: Trace }
  | { type: "watch"; request: Request; trace: Trace; expressions: string[] }
  | { type: "simulate"; request: Request; inputs: string }
  | { type: "export"; request: Request; format: string };

/** First `open`, once. Then one job at a time. `cancel` ends a check early; it still gets its `done`. */
export type ToWorker = { type: "open"; module: WebAssembly.Module; files: File[] } | Job | { type: "cancel" };

/** A job ends in one `done`, `refused` or `crashed`. After `crashed` the worker is of no further use. */
export type FromWorker =
  | { type: "progress" | "report"; json: string }
  | { type: "done"; json: string; memoryBytes: number }
  | { type: "refused"; message: string; places: [Place, string][] }
  | { type: "crashed"; message: string };
