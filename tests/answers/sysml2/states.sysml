// One definition used twice, regions with actions of their own, guarded starts, and units.
// holds: reachable front.Open && back.Shut
// holds: always !Broken
// holds: reachable Late && opened
// violated: reachable Late && Early
// holds: always Late -> !Fast
item def Push;
item def Pull;
state def Door {
    in delay : Real;
    first start then Shut;
    state Shut;
    accept after delay then Open;
    state Open;
}
part def House {
    attribute opened : Boolean default false;
    attribute speed = 36 [km/h];
    exhibit state house parallel {
        state front : Door { in delay = 500 [ms]; }
        state back : Door { in delay = 1 [min]; }
        state watch {
            entry assign opened := true;
            if speed == 10 [m/s] then Early;
            if speed != 10 [m/s] then Broken;
            state Early;
            accept when isStateActive(back.Open) then Late;
            state Late;
            state Broken;
            state Fast;
        }
    }
}
