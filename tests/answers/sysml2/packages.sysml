// Imports, aliases, enumerations, constants, payloads and interfaces.
// holds: reachable heater.Hot && heater.level == 3
// holds: always heater.level == 0 || heater.level == 3
// holds: reachable heater.mode == Mode.eco && heater.label == "saving"
// violated: reachable heater.mode == Mode.boost
// holds: reachable heater.gain == 0.75
package Signals {
    private import ScalarValues::*;
    enum def Mode { normal; enum eco; boost; }
    attribute top : Integer = 1 + 2;
    abstract item def Message { attribute level : Integer; }
    item def <set> 'Set Level' :> Message { attribute mode : Mode default Mode::eco; }
    port def Wire { out item message : Message; }
    interface def Cable { end source : Wire; end sink : ~Wire; }
}
package Plant {
    doc /* A dial and a heater. */
    private import Signals::*;
    alias Request for Signals::'Set Level';
    part def Dial {
        port wire : Wire;
        exhibit state { entry; then Turning; state Turning { entry send new set(level = top) via wire; } }
    }
    part def Heater {
        port wire : ~Wire;
        attribute level : Natural := 0;
        attribute mode : Mode default = Mode::normal;
        attribute label : String default "plain";
        attribute gain : Real default 0.25;
        exhibit state heating {
            first start then Cold;
            state Cold;
            accept request : Request via wire if request.level > 0 xor false do action {
                assign level := request.level;
                then assign mode := request.mode;
                then if mode == Mode::boost { assign label := "fast"; }
                else if mode == Mode::eco { assign label := "saving"; }
                then assign gain := gain * level;
            } then Hot;
            state Hot;
        }
    }
    part room {
        part dial : Dial;
        part heater : Heater;
        interface cable : Cable connect source ::> dial.wire to sink ::> heater.wire;
    }
}
