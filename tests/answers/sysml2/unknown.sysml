// What has no reading is never proved.
// holds: reachable B
// unknown: always n == 0
// unknown: never D
// diagnostic: unsupported-element
// diagnostic: missing-reference
private import Elsewhere::*;
part def P {
    attribute n : Integer default 0;
    exhibit state {
        first start then A;
        state A;
        accept after 1 [s] then B;
        state B;
        accept after 1 [s] if (1, 2)->size() > limit then C;
        state C { entry action { for i in (1, 2) { assign n := i; } } }
        accept Far then D;
        state D;
    }
}
