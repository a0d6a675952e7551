//! UML's metaclasses: which group each is in, and what an engineer calls it.

use crate::store::Item;

/// The metaclass. Eclipse UML2 leaves it out where it is the feature's own type.
pub fn kind_of(item: Item<'_>) -> &str {
    if !item.kind().is_empty() {
        return item.kind();
    }
    match item.role() {
        "region" => "Region",
        "transition" => "Transition",
        "trigger" | "deferrableTrigger" => "Trigger",
        "connectionPoint" => "Pseudostate",
        "connection" => "ConnectionPointReference",
        "ownedAttribute" => "Property",
        "ownedPort" => "Port",
        "ownedConnector" => "Connector",
        "end" => "ConnectorEnd",
        "ownedOperation" => "Operation",
        "ownedReception" => "Reception",
        "ownedParameter" => "Parameter",
        "ownedLiteral" => "EnumerationLiteral",
        "ownedRule" | "invariant" | "stateInvariant" | "guard" => "Constraint",
        "generalization" => "Generalization",
        "interfaceRealization" => "InterfaceRealization",
        "structuredNode" => "StructuredActivityNode",
        "partition" | "subpartition" => "ActivityPartition",
        "handler" => "ExceptionHandler",
        "variable" => "Variable",
        "argument" | "inputValue" | "target" | "object" | "value" | "insertAt" => "InputPin",
        "result" | "outputValue" => "OutputPin",
        "lifeline" => "Lifeline",
        "message" => "Message",
        "operand" => "InteractionOperand",
        "slot" => "Slot",
        _ => "",
    }
}

pub fn is_block(kind: &str) -> bool {
    matches!(
        kind,
        "Class"
            | "Component"
            | "Actor"
            | "Interface"
            | "AssociationClass"
            | "Node"
            | "Device"
            | "ExecutionEnvironment"
    )
}

pub fn is_behavior(kind: &str) -> bool {
    matches!(kind, "StateMachine" | "Activity" | "OpaqueBehavior" | "FunctionBehavior")
}

pub fn is_vertex(kind: &str) -> bool {
    matches!(kind, "State" | "FinalState" | "Pseudostate")
}

pub fn is_activity_node(kind: &str) -> bool {
    kind.ends_with("Action") || kind == "ExpansionRegion" || (kind.ends_with("Node") && kind != "Node")
}

pub fn is_package(kind: &str) -> bool {
    matches!(kind, "Package" | "Model")
}

/// Whether the tool made up the name of a constraint or of its value, as Cameo does with `unnamed1`.
pub fn is_default_name(item: Item) -> bool {
    let stem = item.name().trim_end_matches(|each: char| each.is_ascii_digit());
    stem == "unnamed" || (stem == kind_of(item) && matches!(stem, "Constraint" | "OpaqueExpression"))
}

pub fn word_for(item: Item) -> &'static str {
    match kind_of(item) {
        "Pseudostate" => match item.text("kind").unwrap_or("initial") {
            "initial" => "initial pseudostate",
            "choice" => "choice",
            "junction" => "junction",
            "fork" => "fork",
            "join" => "join",
            "shallowHistory" => "shallow history",
            "deepHistory" => "deep history",
            "entryPoint" => "entry point",
            "exitPoint" => "exit point",
            _ => "terminate pseudostate",
        },
        "Model" => "model",
        "Package" => "package",
        "Interface" => "interface",
        "Actor" => "actor",
        "UseCase" => "use case",
        "InstanceSpecification" => "instance",
        "Slot" => "slot",
        "Property" => "property",
        "Port" => "port",
        "Connector" => "connector",
        "Signal" => "signal",
        "Reception" => "reception",
        "Operation" => "operation",
        "Parameter" => "parameter",
        "Enumeration" => "enumeration",
        "EnumerationLiteral" => "literal",
        "Constraint" => "constraint",
        "DurationConstraint" => "duration constraint",
        "Generalization" => "generalization",
        "StateMachine" | "ProtocolStateMachine" => "state machine",
        "Region" => "region",
        "State" => "state",
        "FinalState" => "final state",
        "ConnectionPointReference" => "connection point reference",
        "Transition" => "transition",
        "Trigger" => "trigger",
        "Activity" => "activity",
        "OpaqueBehavior" | "FunctionBehavior" => "opaque behaviour",
        "Interaction" => "sequence diagram",
        "ControlFlow" => "control flow",
        "ObjectFlow" => "object flow",
        "InitialNode" => "initial node",
        "ActivityFinalNode" => "activity final node",
        "FlowFinalNode" => "flow final node",
        "DecisionNode" => "decision node",
        "MergeNode" => "merge node",
        "ForkNode" => "fork node",
        "JoinNode" => "join node",
        "CentralBufferNode" => "central buffer",
        "DataStoreNode" => "data store",
        "ActivityParameterNode" => "activity parameter node",
        "StructuredActivityNode" => "structured node",
        "InterruptibleActivityRegion" => "interruptible region",
        "OpaqueAction" => "opaque action",
        "CallBehaviorAction" => "call behaviour action",
        "CallOperationAction" => "call operation action",
        "SendSignalAction" => "send signal action",
        "AcceptEventAction" => "accept event action",
        "ValueSpecificationAction" => "value specification action",
        "ReadSelfAction" => "read self action",
        "ReadStructuralFeatureAction" => "read structural feature action",
        "AddStructuralFeatureValueAction" => "add structural feature value action",
        kind if kind.ends_with("Pin") => "pin",
        kind if is_block(kind) => "block",
        kind if is_activity_node(kind) => "action",
        _ => "element",
    }
}
