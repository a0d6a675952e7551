// What src/lib.rs exports, as wasm-bindgen's glue for classic scripts offers it.

declare function wasm_bindgen(options: {
  module_or_path: WebAssembly.Module;
}): Promise<{ memory: WebAssembly.Memory }>;

declare namespace wasm_bindgen {
  class Files {
    add(name: string, bytes: Uint8Array): void;
    load(): Model;
  }
  class Model {
    overview(): string;
    validate(request: string): string;
    simulate(request: string, inputs: string): string;
    export(request: string, format: string): string;
    outline(request: string): string;
    replay(request: string, trace: string): string;
    watch(request: string, trace: string, expressions: string[]): string;
    simulator(request: string): Simulation;
    check(request: string): Running;
  }
  class Simulation {
    obey(command: string): void;
    view(): string;
    free(): void;
  }
  class Running {
    advance(): boolean;
    cancel(): void;
    progress(): string;
    report(): string;
    news(): string | undefined;
    free(): void;
  }
}
