// Where Semantifyr's cycle differs from Gamma's.
// semantics: lockstep
// violated: reachable sink.GotInitial
// violated: reachable sink.GotFirst
// violated: reachable sink.GotGeneral
// holds: reachable sink.GotSecond
// holds: reachable apart
// violated: reachable together
item def Any;
item def Initial;
item def First;
item def Second :> Any;
port def Out { out item initial : Initial; out item one : First; out item any : Any; }
part def Source {
    port output : Out;
    exhibit state {
        first start then A;
        state A { entry send new Initial() via output; }
        if true do action { send new First() via output; send new Second() via output; } then B;
        state B;
    }
}
part def Sink {
    port input : ~Out;
    exhibit state {
        first start then Waiting;
        state Waiting;
        accept Initial via input then GotInitial;
        accept First via input then GotFirst;
        accept Any via input then GotGeneral;
        accept Second via input then GotSecond;
        state GotInitial; state GotFirst; state GotGeneral; state GotSecond;
    }
}
part def System {
    port p : ~Out;
    port q : ~Out;
    part source : Source;
    part sink : Sink;
    flow from source.output to sink.input;
    attribute seen : Boolean default false;
    attribute apart : Boolean default false;
    attribute together : Boolean default false;
    exhibit state watching parallel {
        state reset { entry; then R; state R; transition first R do assign seen := false then R; }
        state a { entry; then A; state A; accept First via p do assign seen := true then A; }
        state b { entry; then B; state B; accept Initial via p do assign together := seen then B; }
        state c { entry; then C; state C; accept Initial via q do assign apart := seen then C; }
    }
}
