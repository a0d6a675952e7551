// verifier.d.ts and assets.d.ts are made from their sources' annotations when the package is packed.

export * from "./verifier.js";
export type * from "./protocol.js";
