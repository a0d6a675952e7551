// A saw has to stop within 100 ms of its guard being opened.
item def Lift;
item def Lower;
item def Halt;
item def Run;
port def Control { out item halt : Halt; out item run : Run; }

part def Guard {
    port control : Control;
    exhibit state switch {
        first start then Closed;
        state Closed;
        accept Lift then Open;
        state Open {
            first start then Settling;
            state Settling;
            accept after 30 [ms] do send new Halt() via control then Settled;
            state Settled;
        }
        accept Lower do send new Run() via control then Closed;
    }
}

part def Motor {
    port control : ~Control;
    exhibit state drive {
        first start then Stopped;
        state Stopped;
        accept Run via control then Starting;
        state Starting;
        accept after 200 [ms] then Running;
        state Running;
        accept Halt via control then Braking;
        state Braking;
        accept after 60 [ms] then Stopped;
    }
}

part def Saw {
    part guard : Guard;
    part motor : Motor;
    flow from guard.control to motor.control;
}
