// A controller gives two roads their turns.
item def Go;
item def Halt;
port def Orders { out item go : Go; out item halt : Halt; }

part def Light {
    port orders : ~Orders;
    exhibit state lamp {
        first start then Red;
        state Red;
        accept Go via orders then Green;
        state Green;
        accept Halt via orders then Amber;
        state Amber;
        accept after 3 [s] then Red;
    }
}

part def Controller {
    port main : Orders;
    port side : Orders;
    exhibit state turns {
        first start then ClearingSide;
        state ClearingSide;
        accept after 4 [s] do send new Go() via main then MainRoad;
        state MainRoad;
        accept after 30 [s] do send new Halt() via main then ClearingMain;
        state ClearingMain;
        accept after 4 [s] do send new Go() via side then SideRoad;
        state SideRoad;
        accept after 10 [s] do send new Halt() via side then ClearingSide;
    }
}

part def Crossroads {
    part controller : Controller;
    part main : Light;
    part side : Light;
    flow from controller.main to main.orders;
    flow from controller.side to side.orders;
}

verification def OneRoadIsAlwaysRed {
    subject c : Crossroads;
    objective {
        require constraint {
            isStateActive(c.main.lamp.Red) or isStateActive(c.side.lamp.Red)
        }
    }
}
