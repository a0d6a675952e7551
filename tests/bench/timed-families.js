// Families of timed state machines, in the notation of tests/sketch. Each takes a size, and a factor for every duration.

import { lines } from "./families.js";

/** @typedef {{ sketch: string, property: string }} TimedMember The property holds. */

/** @param {number} scale */
const milliseconds = (scale) => (/** @type {number} */ count) => `"${count * scale} ms"`;

/**
 * Fischer's mutual exclusion: claim the lock, wait longer than any claim takes, and enter if it is still ours.
 * @param {number} processes
 * @param {number} scale
 * @returns {TimedMember}
 */
function fischer(processes, scale) {
  const ms = milliseconds(scale);
  const process = (/** @type {number} */ index) => `
    region {
      initial -> Idle${index}; choice free${index}; choice ours${index}; state Wait${index}, Critical${index}
      state Idle${index} do { think: action takes ${ms(1)} to ${ms(20)} }
      state Claim${index} do { claim: action "lock = ${index + 1}" takes ${ms(1)} to ${ms(10)} }
      Idle${index} -> free${index}; free${index} -> Claim${index} if "lock == 0"; free${index} -> Idle${index} else
      Claim${index} -> Wait${index}; Wait${index} -> ours${index} after ${ms(11)}
      ours${index} -> Critical${index} if "lock == ${index + 1}"; ours${index} -> Idle${index} else
      Critical${index} -> Idle${index} after ${ms(5)} do "lock = 0"
    }`;
  const sketch = `block System { attr lock: Integer = 0; machine { ${lines(processes, process)} } }; run System`;
  return { sketch, property: "never Critical0 && Critical1" };
}

/**
 * Stations share a bus with collision detection. A frame is sensed only once it has spread.
 * @param {number} stations
 * @param {number} scale
 * @returns {TimedMember}
 */
function csma(stations, scale) {
  const ms = milliseconds(scale);
  const sketch = `
    signal Begin, End, Busy, Collision
    interface Tap { in Begin, End; out Busy, Collision }
    block Station {
      port bus: ~Tap
      machine {
        initial -> Backoff; state Sending
        state Backoff do { pause: action takes ${ms(1)} to ${ms(52)} }
        Backoff -> Sending do { send Begin via bus }
        Sending -> Backoff on Busy, Collision
        Sending -> Backoff after ${ms(808)} do { send End via bus }
      }
    }
    block Bus {
      ${lines(stations, (index) => `port tap${index}: Tap`)}
      machine {
        initial -> Idle; state Idle, Spreading, Carrying, Garbled
        Idle -> Spreading on Begin
        Spreading -> Idle on Begin do { ${lines(stations, (index) => `send Collision via tap${index}`)} }
        Spreading -> Carrying after ${ms(26)}
        ${lines(stations, (index) => `Carrying -> Carrying on Begin via tap${index} do { send Busy via tap${index} }`)}
        Carrying -> Idle on End; Idle -> Garbled on End; Spreading -> Garbled on End
      }
    }
    block System {
      part bus: Bus
      ${lines(stations, (index) => `part s${index}: Station; connect s${index}.bus to bus.tap${index}`)}
    }
    run System`;
  return { sketch, property: "never bus.Garbled" };
}

/**
 * A heartbeat goes down a chain. Each link delays it a little, and trips if its own is late.
 * @param {number} links
 * @param {number} scale
 * @returns {TimedMember}
 */
function watchdogs(links, scale) {
  const ms = milliseconds(scale);
  const names = ["heart", ...Array.from({ length: links }, (_, index) => `dog${index}`)];
  const sketch = `
    signal Beat
    interface Line { in Beat }
    block Heart {
      port down: ~Line
      machine { initial -> Alive; state Alive do { rest: action takes ${ms(8)} to ${ms(10)} }; Alive -> Alive do { send Beat via down } }
    }
    block Watchdog {
      port up: Line; port down: ~Line
      machine {
        initial -> Watching; state Watching, Tripped
        state Relaying defer Beat do { relay: action takes ${ms(1)} to ${ms(3)} }
        Watching -> Relaying on Beat; Relaying -> Watching do { send Beat via down }
        Watching -> Tripped after ${ms(11 + 3 * links)}
      }
    }
    block System {
      part heart: Heart
      ${lines(links, (index) => `part dog${index}: Watchdog; connect ${names[index]}.down to dog${index}.up`)}
    }
    run System`;
  return { sketch, property: `never dog${links - 1}.Tripped` };
}

/**
 * A timer that fires every millisecond, beside one that is `ratio` times slower. Only the slow one is scaled.
 * @param {number} ratio
 * @param {number} scale
 * @returns {TimedMember}
 */
function fastBesideSlow(ratio, scale) {
  const sketch = `
    block Fast { machine { initial -> Polling; state Polling; Polling -> Polling after "1 ms" } }
    block Slow { machine { initial -> Waiting; state Waiting, Lost; Waiting -> Waiting after ${milliseconds(scale)(ratio)} } }
    block System { part fast: Fast; part slow: Slow }
    run System`;
  return { sketch, property: "never slow.Lost" };
}

/** Each family has a small size for tests, and a large one to be timed. */
export const timedFamilies = [
  { name: "fischer", make: fischer, small: 2, large: 4 },
  { name: "csma", make: csma, small: 2, large: 3 },
  { name: "watchdogs", make: watchdogs, small: 3, large: 6 },
];

export const twoSpeeds = { name: "fast-beside-slow", make: fastBesideSlow, large: 100 };
