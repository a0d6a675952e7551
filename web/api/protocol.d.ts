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
  broadcast?: boolean;
  cycle?: string;
  digitise?: boolean;
  timeLimitSeconds?: number;
  memoryLimitMegabytes?: number;
  subset?: boolean;
  accepted?: { rule: string; element: string; reason: string }[];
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
  steps: { time: number; events: { kind: string }[]; states: string[]; values: Record<string, Value> }[];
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
  environment?: { description: string; inputs: string[]; decisions: string[] };
  diagnostics: (Finding & { rule: string; elementId: string; fix: string })[];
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
  }[];
}

export type Job =
  | { type: "overview" }
  | { type: "validate" | "check"; request: Request }
  | { type: "simulate"; request: Request; inputs: string }
  | { type: "export"; request: Request; format: string };

/** First `open`, once. Then one job at a time. `cancel` ends a check early; it still gets its `done`. */
export type ToWorker = { type: "open"; module: WebAssembly.Module; files: File[] } | Job | { type: "cancel" };

/** A job ends in one `done`, `refused` or `crashed`. After `crashed` the worker is of no further use. */
export type FromWorker =
  | { type: "progress" | "report"; json: string }
  | { type: "done"; json: string; memoryBytes: number }
  | { type: "refused" | "crashed"; message: string };
