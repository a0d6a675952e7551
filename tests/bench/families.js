// Families of communicating state machines, in the notation of tests/sketch.

/**
 * @typedef {object} Member
 * @property {string} sketch
 * @property {number} queue The most events that any pool comes to hold. Spin is given no more room than this.
 */

/** @param {number} count @param {(index: number) => string} line */
export const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

/**
 * Stations pass tokens round a ring, and each keeps the last one for a step.
 * @param {number} stations
 * @param {number} tokens
 * @returns {Member}
 */
function ring(stations, tokens) {
  const holds = (/** @type {number} */ index) => (index * tokens) % stations < tokens;
  const sketch = `
    signal Token
    interface Link { in Token }
    block Station {
      port previous: Link; port next: ~Link
      machine { initial -> Idle; state Idle, Holding; Idle -> Holding on Token; Holding -> Idle do { send Token via next } }
    }
    block Starter {
      port previous: Link; port next: ~Link
      attr laps: Integer = 0
      machine {
        initial -> Holding; state Idle, Holding
        Idle -> Holding on Token do "laps = (laps + 1) % 2"
        Holding -> Idle do { send Token via next }
      }
    }
    block System {
      ${lines(stations, (index) => `part s${index}: ${holds(index) ? "Starter" : "Station"}`)}
      ${lines(stations, (index) => `connect s${index}.next to s${(index + 1) % stations}.previous`)}
    }
    run System`;
  return { sketch, queue: tokens };
}

/**
 * Dining philosophers. A fork is a machine too, and defers a request while it is taken.
 * @param {number} seats
 * @returns {Member}
 */
function philosophers(seats) {
  const sketch = `
    signal Take, Put, Granted
    interface Grip { in Take, Put; out Granted }
    block Fork {
      port left: Grip; port right: Grip
      machine {
        initial -> Free; state Free; state Taken defer Take
        Free -> Taken on Take via left do { send Granted via left }
        Free -> Taken on Take via right do { send Granted via right }
        Taken -> Free on Put
      }
    }
    block Philosopher {
      port left: ~Grip; port right: ~Grip
      machine {
        initial -> Thinking; state Thinking, Hungry, HasOne, Eating
        Thinking -> Hungry do { send Take via left }
        Hungry -> HasOne on Granted do { send Take via right }
        HasOne -> Eating on Granted
        Eating -> Thinking do { send Put via left; send Put via right }
      }
    }
    block System {
      ${lines(seats, (index) => `part p${index}: Philosopher; part f${index}: Fork`)}
      ${lines(seats, (index) => `connect p${index}.left to f${index}.right; connect p${index}.right to f${(index + 1) % seats}.left`)}
    }
    run System`;
  return { sketch, queue: 4 };
}

/**
 * Numbered items go down a line of stages under flow control, and the last one checks their order.
 * @param {number} stages
 * @param {number} numbers
 * @returns {Member}
 */
function pipeline(stages, numbers) {
  const names = ["source", ...Array.from({ length: stages }, (_, index) => `stage${index}`), "sink"];
  const sketch = `
    signal Item(number: Integer), Ack
    interface Line { in Item; out Ack }
    block Source {
      port down: ~Line
      attr next: Integer = 0
      machine {
        initial -> Ready; state Ready, Waiting
        Ready -> Waiting do { send Item("next") via down }
        Waiting -> Ready on Ack do "next = (next + 1) % ${numbers}"
      }
    }
    block Stage {
      port up: Line; port down: ~Line
      attr held: Integer = 0
      machine {
        initial -> Empty; state Empty
        state Busy defer Item {
          initial -> Working; state Working, Sent
          Working -> Sent do { send Item("held") via down; send Ack via up }
        }
        Empty -> Busy on Item do "held = number"
        Busy -> Empty on Ack do "held = 0"
      }
    }
    block Sink {
      port up: Line
      attr expected: Integer = 0
      machine {
        initial -> Sound; state Sound, Broken
        Sound -> Sound on Item if "number == expected" do { a: action "expected = (expected + 1) % ${numbers}"; send Ack via up }
        Sound -> Broken on Item if "number != expected"
      }
    }
    block System {
      part source: Source; part sink: Sink
      ${lines(stages, (index) => `part stage${index}: Stage`)}
      ${lines(stages + 1, (index) => `connect ${names[index]}.down to ${names[index + 1]}.up`)}
    }
    run System`;
  return { sketch, queue: 2 };
}

/** Each family has a small member for tests, and large ones to be timed. */
export const families = [
  { name: "ring", make: ring, small: [6, 2], large: [[14, 6], [15, 7]] },
  { name: "philosophers", make: philosophers, small: [3], large: [[6]] },
  { name: "pipeline", make: pipeline, small: [3, 3], large: [[8, 4], [9, 4]] },
];
