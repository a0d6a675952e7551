// Three orders cross a link on which noise can destroy any message.
item def Order { attribute number : Integer; }
item def Ack;
item def Noise;
port def Line { out item order : Order; in item ack : Ack; }

part def Sender {
    port line : Line;
    attribute next : Integer default 1;
    exhibit state sending {
        first start then Ready;
        state Ready;
        if next <= 3 then Waiting;
        if next > 3 then Idle;
        state Waiting { entry send new Order(next) via line; }
        accept Ack via line do assign next := next + 1 then Ready;
        accept after 5 [s] then Waiting;
        state Idle;
        accept after 1 [min] then Idle;
    }
}

part def Link {
    port near : ~Line;
    port far : Line;
    attribute held : Integer default 0;
    exhibit state carrying {
        first start then Quiet;
        state Quiet;
        accept order : Order via near do assign held := order.number then Outbound;
        accept Ack via far then Inbound;
        state Outbound;
        accept after 1 [s] do send new Order(held) via far then Quiet;
        accept Noise then Quiet;
        state Inbound;
        accept after 1 [s] do send new Ack() via near then Quiet;
        accept Noise then Quiet;
    }
}

part def Receiver {
    port line : ~Line;
    attribute shipped : Integer default 0;
    exhibit state receiving {
        first start then Listening;
        state Listening;
        accept order : Order via line do action {
            if order.number > shipped { assign shipped := shipped + 1; }
            send new Ack() via line;
        } then Listening;
    }
}

part def Shop {
    part sender : Sender;
    part link : Link;
    part receiver : Receiver;
    connect sender.line to link.near;
    connect link.far to receiver.line;
}

verification def NoOrderIsShippedTwice {
    subject shop : Shop;
    objective {
        require constraint {
            shop.receiver.shipped <= shop.sender.next
        }
    }
}
