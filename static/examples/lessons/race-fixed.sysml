// Two regions of one machine react to the same coin.
item def Coin;
item def Cancel;
port def Slot { in item coin : Coin; in item cancel : Cancel; }

part def TicketMachine {
    port slot : Slot;
    attribute credit : Integer default 0;
    attribute shown : Integer default 0;

    exhibit state selling parallel {
        state till {
            first start then Counting;
            state Counting;
            accept Coin via slot if credit < 3 do assign credit := credit + 1 then Counting;
            accept Cancel via slot do assign credit := 0 then Counting;
        }
        state display {
            first start then Showing;
            state Showing;
            accept Coin via slot if shown < 3 do assign shown := shown + 1 then Showing;
            accept Cancel via slot do assign shown := 0 then Showing;
        }
    }
}

verification def DisplayShowsTheCredit {
    subject machine : TicketMachine;
    objective {
        require constraint {
            machine.shown == machine.credit
        }
    }
}
