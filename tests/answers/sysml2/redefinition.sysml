// Specialisation, redefinition, multiplicities, formulas and definitions with parameters.
// holds: reachable small.count == 2 && big.count == 6
// holds: always small.count <= 2 && big.count <= 6
// holds: always small.Full -> small.count == 2
// holds: reachable fast.count == 4
// holds: always fast.count != 1
// holds: always small.double == 4 && big.double == 12
// holds: always 'lamps[1]'.Lit && 'lamps[2]'.Lit
// case holds: Bounded
// case violated: Tight.tiny
// case holds: Tight.positive
// case violated: neverFull
calc def Twice { in n : Integer; return : Integer = n * 2; }
constraint def AtMost { in value : Integer; in limit : Integer; value <= limit }
part def Counter {
    attribute double : Integer = 2 * limit;
    attribute limit : Integer default 2;
    attribute count : Integer default 0;
    attribute room : Integer = limit - count;
    action def Add { in amount : Integer; assign count := count + amount; }
    action tick : Add { in amount = 1; }
    exhibit state counting {
        first start then Filling;
        state Filling;
        accept after 1 [s] if room > 0 do tick then Filling;
        accept after 1 [s] if room <= 0 then Full;
        state Full;
    }
}
part def FastCounter :> Counter {
    attribute :>> limit = 4;
    action :>> tick { in amount = 2; }
}
part def Lamp { exhibit state { entry; then Lit; state Lit; } }
part def Bank {
    part small : Counter;
    part big : Counter { :>> limit = Twice(3); }
    part fast : FastCounter;
    part lamps : Lamp[2];
    assert not constraint neverFull { isStateActive(small.counting.Full) }
}
requirement def WithinLimit {
    subject counter : Counter;
    require constraint : AtMost { in value = counter.count; in limit = 6; }
}
verification def Bounded {
    subject bank : Bank;
    objective { verify requirement : WithinLimit { subject counter = bank.big; } }
}
verification def Tight {
    subject bank : Bank;
    objective {
        require constraint tiny { bank.big.room > 0 }
        require constraint positive { AtMost(0, bank.big.count ** 2) }
    }
}
