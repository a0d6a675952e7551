// Change anything: the model is checked again as you type.
item def Press;
port def Button { in item press : Press; }

part def Lamp {
    port button : Button;

    exhibit state light {
        first start then Off;

        state Off;
        accept Press via button then On;

        state On;
        accept Press via button then Off;
        accept after 30 [s] then Off;
    }
}
