// A spacecraft sends data while the ground station asks for it.
item def Start;
item def Stop;
port def Commands { in item start : Start; in item stop : Stop; }

part def Spacecraft {
    port ground : Commands;
    attribute battery : Integer default 100;

    exhibit state mission {
        first start then Charging;

        state Charging;
        accept after 5 [s] if battery < 100 do assign battery := battery + 10 then Charging;
        accept Start via ground if battery > 40 then Transmitting;

        state Transmitting {
            entry assign battery := battery - 10;
        }
        accept after 2 [s] if battery > 40 then Transmitting;
        accept after 2 [s] if battery <= 40 then Charging;
        accept Stop via ground then Charging;
    }
}

verification def BatteryKeepsItsReserve {
    subject craft : Spacecraft;
    objective {
        require constraint {
            craft.battery >= 40
        }
    }
}
