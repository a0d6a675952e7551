// Two robots share a drill and a clamp. A job needs both.
item def Take;
item def Grant;
item def Release;
port def Loan { out item take : Take; in item grant : Grant; out item release : Release; }

part def Tool {
    port a : ~Loan;
    port b : ~Loan;
    exhibit state lending {
        first start then Free;
        state Free;
        accept Take via a do send new Grant() via a then WithA;
        accept Take via b do send new Grant() via b then WithB;
        state WithA;
        accept Release via a then Free;
        accept Take via b then BWaits;
        state BWaits;
        accept Release via a do send new Grant() via b then WithB;
        state WithB;
        accept Release via b then Free;
        accept Take via a then AWaits;
        state AWaits;
        accept Release via b do send new Grant() via a then WithA;
    }
}

part def Robot {
    port firstTool : Loan;
    port secondTool : Loan;
    exhibit state job {
        first start then Resting;
        state Resting;
        accept after 5 [s] do send new Take() via firstTool then WaitingForFirst;
        state WaitingForFirst;
        accept Grant via firstTool do send new Take() via secondTool then WaitingForSecond;
        state WaitingForSecond;
        accept Grant via secondTool then Working;
        state Working;
        accept after 2 [s] do send new Release() via firstTool then Finishing;
        state Finishing;
        accept after 1 [s] do send new Release() via secondTool then Resting;
    }
}

part def Workshop {
    part left : Robot;
    part right : Robot;
    part drill : Tool;
    part clamp : Tool;
    connect left.firstTool to drill.a;
    connect left.secondTool to clamp.a;
    connect right.firstTool to drill.b;
    connect right.secondTool to clamp.b;
}
