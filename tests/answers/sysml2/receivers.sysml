// Sending to parts, one-way flows, and the attributes of the part around.
// holds: reachable pong.Hit && hits == 1
// holds: reachable ping.Answered
// diagnostic: signal-goes-nowhere
item def Ball;
item def Answer;
item def Echo;
port def Side { out item ball : Ball; in item echo : Echo; }
part def Server {
    ref part peer;
    port side : Side;
    exhibit state serving {
        first start then Served;
        state Served { entry send new Ball() to peer; }
        accept Answer then Answered;
        state Answered { entry send new Ball() via side; }
        accept Echo via side then Echoed;
        state Echoed;
    }
}
part def Table {
    attribute hits : Integer default 0;
    part ping : Server { ref part :>> peer = pong; }
    part pong {
        port side : ~Side;
        exhibit state returning {
            first start then Waiting;
            state Waiting;
            accept Ball do action { assign hits := hits + 1; send new Answer() to ping; } then Hit;
            state Hit;
            accept Ball via side do send new Echo() via side then done;
        }
    }
    flow of Ball from ping.side to pong.side;
}
