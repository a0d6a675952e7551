// Do actions that wait, branch and fork, and loops.
// holds: reachable Finished && total == 7 && rounds == 3 && left && right
// holds: always Finished -> total == 7 && rounds == 3 && left && right && sum == 6
// violated: reachable wrong
// holds: always rounds > 0 -> total == 7
item def Add { attribute amount : Integer; }
part def Worker {
    attribute total : Integer default 0;
    attribute rounds : Integer default 0;
    attribute sum : Integer default 0;
    attribute left : Boolean default false;
    attribute right : Boolean default false;
    attribute wrong : Boolean default false;
    exhibit state working {
        first start then Collecting;
        state Collecting {
            entry send new Add(7) to this;
            do action {
                first start;
                then accept add : Add;
                then accept after 1 [s];
                then assign total := add.amount;
                then while rounds < 3 { accept after 500 [ms]; then assign rounds := rounds + 1; }
                then done;
            }
        }
        then Splitting;
        state Splitting {
            do action {
                first start;
                then decide;
                if total == 7 then split;
                else fail;
                action fail assign wrong := true;
                fork split;
                then a;
                then b;
                action a { assign left := true; }
                then both;
                action b { accept after 2 [s]; then assign right := true; }
                then both;
                join both;
                then done;
            }
            exit action {
                attribute i : Integer := 0;
                loop { assign i := i + 1; assign sum := sum + i; } until i == 3;
            }
        }
        then Finished;
        state Finished;
    }
}
