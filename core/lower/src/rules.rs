//! The validation rules that lowering trips. The catalogue has their severities and fixes.

pub const UNREADABLE_SCRIPT: &str = "unreadable-script";
pub const UNKNOWN_NAME: &str = "unknown-name";
pub const AMBIGUOUS_NAME: &str = "ambiguous-name";
pub const TYPE_MISMATCH: &str = "type-mismatch";
pub const UNKNOWN_FUNCTION: &str = "unknown-function";
pub const WRONG_ARGUMENT_COUNT: &str = "wrong-argument-count";
pub const UNKNOWN_SIGNAL: &str = "unknown-signal";
pub const UNKNOWN_PORT: &str = "unknown-port";
pub const UNKNOWN_STATE: &str = "unknown-state";
pub const UNDECLARED_VARIABLE: &str = "undeclared-variable";
pub const FRACTION_IN_INTEGER: &str = "fraction-in-integer";
pub const ENVIRONMENT_DECIDES_GUARD: &str = "environment-decides-guard";
pub const UNREADABLE_DURATION: &str = "unreadable-duration";
pub const SIGNAL_GOES_NOWHERE: &str = "signal-goes-nowhere";
pub const NO_INPUTS: &str = "no-inputs";
pub const NOT_IN_LOCKSTEP: &str = "not-in-lockstep";
