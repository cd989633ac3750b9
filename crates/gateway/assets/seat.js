// The visitor's seat in a match with dice or secrets. It reads the match, and sends the visitor's steps. A secret is
// sent, or even prepared, only when the API says that it is due and safe.
import { fromHex } from "./abi.js";
import { matchesRecord } from "./deck.js";
import { exclusively } from "./locks.js";
import { needsTooMuchGas, pause, request } from "./page.js";
import { Rules } from "./rules.js";
import { MOVE_PHASES, SeatState, deckOf } from "./seat-state.js";
import { HANDS, ROLLS, callForPhase } from "./secrets.js";
import { sentMovesOf } from "./sent-moves.js";
import { chainOf, send } from "./wallet.js";

/** @typedef {{contract: string, id: number, seat: number, account: string}} Place */
/** @typedef {import("./seat-state.js").Observation} Observation @typedef {import("./seat-state.js").StepCall} StepCall */

/** An honest gateway reports only a few steps in a row. More means that it may be trying to extract links. */
const MAX_STEPS_IN_A_ROW = 16;
/** The contract can be a step ahead of the gateway's index, so a record that differs is read again this often. */
const RECORD_ATTEMPTS = 8;
const RECORD_PAUSE_MS = 250;
/** The values of the contract's `RoundRecord` that are read here. */
const RECORD = { deck: 0, transcript: 2 };
const MOVED_ON = "The match is no longer where this page showed it. Look at it, and decide again.";
/** The calls that make a move: the phase that each is for, and where its arguments have the move, the turn and the board. */
const MOVE_CALLS = [
  { name: "seal(", phase: "Seal", move: 3, turn: 1, board: 2 },
  { name: "answerSeal(", phase: "Answer", move: 1, turn: 2, board: 3 },
  { name: "submitMoveAt(", phase: "Move", move: 1, turn: 2, board: 3 },
  { name: "submitTurnAt(", phase: "Move", move: 1, turn: 2, board: 3 },
  { name: "hideMoves(", phase: "Hide", move: 1, turn: 2, board: 3 },
];

/** Caches the result of the first attempt that succeeds. @template T @param {() => Promise<T>} attempt */
function cached(attempt) {
  /** @type {Promise<T> | undefined} */
  let known;
  return () =>
    (known ??= attempt().catch((error) => {
      known = undefined;
      throw error;
    }));
}

/** The call for one move or several, if the hand allows them. @param {SeatState} state @param {number | number[]} move */
function allowedCall(state, move) {
  const call = state.allows([move].flat()) ? state.moveCall(move) : undefined;
  if (!call) throw new Error("Your hand does not allow that move, so nothing was sent.");
  return call;
}

class Seat {
  #place;
  #lock;
  #sentMoves;
  #isDistrusted = false;

  #chains = cached(async () => {
    const { contract, id, seat } = this.#place;
    const match = { chainId: BigInt((await request("/v1/chain")).chain_id), contract, id: BigInt(id), seat: BigInt(seat) };
    return { rolls: chainOf(ROLLS, match), hands: chainOf(HANDS, match) };
  });

  #rules = cached(async () => {
    const { result: address } = await request("/v1/read", { contract: this.#place.contract, function: "rules()" });
    return new Rules(fromHex((await request(`/v1/accounts/${address}`)).code));
  });

  /** @param {Place} place */
  constructor(place) {
    this.#place = place;
    this.#lock = `match-${place.contract.toLowerCase()}-${place.id}`;
    this.#sentMoves = sentMovesOf(place.contract, place.id, place.account);
  }

  /** What only the visitor may see, unless the match is not active.
   * @param {number[]} planned hidden moves that are chosen, and not sent */
  async view(planned = []) {
    return (await this.#read(await this.#observe()))?.state.view(planned);
  }

  /** Sends whatever is due that needs no choice. */
  async sendDueSteps() {
    for (let secrets = 0; !this.#isDistrusted; ) {
      const sent = await exclusively(this.#lock, async () => {
        const due = await this.#dueCall();
        this.#isDistrusted = due !== undefined && secrets === MAX_STEPS_IN_A_ROW;
        if (due && !this.#isDistrusted) await this.#call(due);
        return due?.[0];
      });
      if (!sent) return;
      if (!sent.startsWith("audit(")) secrets++;
    }
    throw new Error("the gateway claims step after step, so it gets no more secrets until you reload this page");
  }

  /** Sends a control's call. Its moves are given plainly, and are checked and sealed here.
   * @param {string} name @param {any[]} args starting with the match's id */
  send(name, args) {
    const moveCall = MOVE_CALLS.find((known) => name.startsWith(known.name));
    return exclusively(this.#lock, async () => {
      if (!moveCall) return this.#send(name, args);
      const read = await this.#readIfDue(moveCall.phase);
      if (read.observation.turn !== args[moveCall.turn] || read.observation.packed_board !== args[moveCall.board]) throw new Error(MOVED_ON);
      const move = args[moveCall.move];
      if (moveCall.phase === "Hide") return this.#hide(read.state, move);

      const call = allowedCall(read.state, move);
      // A relayer learns nothing from an open move that no hand is behind.
      if (moveCall.phase !== "Move" || read.observation.deal.has_hands) this.#sentMoves.record(read.observation, move);
      return this.#call(call);
    });
  }

  /** Sends hidden moves, in several calls if they need more gas than the gateway pays for one.
   * @param {SeatState} state @param {number[]} moves @returns {ReturnType<typeof send>} */
  async #hide(state, moves) {
    try {
      return await this.#call(allowedCall(state, moves));
    } catch (error) {
      if (!needsTooMuchGas(error) || moves.length === 1) throw error;
    }
    const half = moves.length >> 1;
    await this.#hide(state, moves.slice(0, half));
    return this.#hide((await this.#readIfDue("Hide")).state, moves.slice(half));
  }

  /** The seat's state, or a failure unless the seat is due in a phase. @param {string} phase */
  async #readIfDue(phase) {
    const read = await this.#read(await this.#observe());
    if (!read?.observation.deal.is_due || read.observation.deal.phase !== phase) throw new Error(MOVED_ON);
    return read;
  }

  /** The call for the step that is due, unless it needs a choice. A move that was sent before needs none.
   * @returns {Promise<StepCall | undefined>} */
  async #dueCall() {
    const first = await this.#observe();
    if (!first?.deal.is_due) return undefined;
    // These steps do not read the hand, so no false card can hold them up.
    const withoutHand = callForPhase(first, await this.#chains(), undefined);
    if (withoutHand) return withoutHand;

    const read = await this.#read(first);
    if (!read?.observation.deal.is_due) return undefined;
    const { observation, state } = read;
    if (state.isStuck()) return this.#resignation(observation);
    if (observation.deal.phase === "Deal") return state.dealCall();
    const move = MOVE_PHASES.includes(observation.deal.phase) ? (this.#sentMoves.get(observation) ?? state.forcedMove()) : undefined;
    return move === undefined ? undefined : state.moveCall(move);
  }

  /** The call of a seat that a cheat has left with no step. With nothing to audit, the rules are at fault instead, and
   * a resignation would simply lose. @param {Observation} observation @returns {Promise<StepCall>} */
  async #resignation({ turn, packed_board: board }) {
    const records = await Promise.all([this.#record(RECORD.deck), this.#record(RECORD.transcript)]);
    if (records.every((record) => record.length === 0)) throw new Error("the game's rules leave you no possible step");
    return ["resignAt(uint256,uint16,uint192)", turn, board];
  }

  /** Fetches the observation of an active match. Unlike a page, the API fails while the index may be wrong.
   * @returns {Promise<Observation | undefined>} */
  async #observe() {
    const { contract, id, account } = this.#place;
    const observation = await request(`/v1/apps/${contract}/matches/${id}?as=${account}`);
    return observation.deal && observation;
  }

  /** The seat's state at an observation or a later one, whose deck messages are those that the contract has hashed.
   * @param {Observation | undefined} observation */
  async #read(observation) {
    const [chains, rules] = await Promise.all([this.#chains(), this.#rules()]);
    for (let attempt = 1; observation; attempt++) {
      const hasDeck = observation.deal.round !== undefined && rules.deckSize() > 0;
      if (!hasDeck || matchesRecord(deckOf(observation), await this.#record(RECORD.deck))) {
        return { observation, state: new SeatState(observation, this.#place.seat, chains, rules) };
      }
      if (attempt === RECORD_ATTEMPTS) throw new Error("the gateway's cards are not those that the contract has recorded");
      await pause(RECORD_PAUSE_MS);
      observation = await this.#observe();
    }
    return undefined;
  }

  /** @param {number} record */
  async #record(record) {
    const { contract, id } = this.#place;
    const read = { contract, function: "recordOf(uint256,uint8)", args: [id, record] };
    return fromHex((await request("/v1/read", read)).result);
  }

  /** @param {StepCall} call */
  #call([name, ...args]) {
    return this.#send(name, [this.#place.id, ...args].map((arg) => (Array.isArray(arg) ? arg : String(arg))));
  }

  /** @param {string} name @param {unknown[]} args */
  #send(name, args) {
    const check = name.startsWith("resign") ? () => this.#refuseIfEnding() : undefined;
    return send({ contract: this.#place.contract, function: name, args }, check);
  }

  /** A second resignation would settle the match with no audit, even against a cheat. This asks the contract itself,
   * since the gateway's index may not have another tab's call yet. */
  async #refuseIfEnding() {
    const { contract, id } = this.#place;
    if (!(await this.#observe())?.deal.round) return;
    const { data } = await request("/v1/read", { contract, function: "endingOf(uint256)", args: [id] });
    if (BigInt(data) !== 0n) throw new Error("The match has ended already, and waits only for its audit.");
  }
}

/** @type {Map<string, Seat>} */
const seats = new Map();

/** @param {Place} place */
export function seatIn(place) {
  const key = `${place.contract} ${place.id} ${place.seat} ${place.account}`.toLowerCase();
  const seat = seats.get(key) ?? new Seat(place);
  seats.set(key, seat);
  return seat;
}
