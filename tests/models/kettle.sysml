// A kettle that boils dry on its third heating, with a state that nothing reaches.
item def Heat;
item def Ring;
enum def Light { dark; red; }
port def Panel { in item heat : Heat; }
port def Bell { out item ring : Ring; }

part def Kettle {
    port panel : Panel;
    port bell : Bell;
    attribute water : Integer default 3;
    attribute light : Light default Light::dark;

    exhibit state boiling {
        first start then Cold;

        state Cold { entry assign light := Light::dark; }
        accept Heat via panel if water > 0 then Hot;
        accept Heat via panel if water < 0 then Cracked;

        state Hot {
            entry action {
                assign water := water - 1;
                assign light := Light::red;
            }
        }
        accept after 2 [s] do send new Ring() via bell then Cold;

        state Cracked;
    }
}

part def Cook {
    port ear : ~Bell;
    exhibit state working {
        first start then Reading;
        state Reading;
        accept Ring via ear then Alerted;
        state Alerted;
        accept Ring via ear then Alerted;
    }
}

part def Kitchen {
    part kettle : Kettle;
    part cook : Cook;
    connect kettle.bell to cook.ear;
}
