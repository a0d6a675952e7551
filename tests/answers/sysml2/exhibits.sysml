// Several behaviours in one part, a machine's own attributes, and successions against the written order.
// holds: reachable rounds == 3
// holds: reachable Idle && level == 5
// holds: always log == 12
// holds: reachable Done
item def Go;
item def Answer { attribute agrees : Boolean; }
state def Warming {
    attribute level : Integer := 4;
    entry assign level := level + 1;
    then Idle;
    state Idle;
}
part def Unit {
    attribute rounds : Integer default 0;
    attribute log : Integer default 0;
    exhibit state warming : Warming;
    perform action counting {
        loop { accept Go; then assign rounds := rounds + 1; } until rounds == 3;
    }
    exhibit state asking {
        first start;
        then state Asked {
            entry action {
                action later { assign log := log * 10 + 2; }
                action sooner { assign log := 1; }
                first sooner then later;
            }
        }
        transition Asked accept answer : Answer if answer.agrees then Done;
        state Done;
    }
}
