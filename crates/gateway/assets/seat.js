// The visitor's seat in a match with dice or secrets. It reads the match, and sends the visitor's steps. A secret is
// sent, or even prepared, only when the API says that it is due and safe.
import { fromHex } from "./abi.js";
import { matchesRecord } from "./deck.js";
import { exclusively } from "./locks.js";
import { request } from "./page.js";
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
const DECK_RECORD = 0;
const RESIGN = "resignAt(uint256,uint16,uint192)";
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
      const read = await this.#read(await this.#observe());
      const { turn, packed_board: board, deal } = read?.observation ?? {};
      if (!read || !deal?.is_due || deal.phase !== moveCall.phase || turn !== args[moveCall.turn] || board !== args[moveCall.board]) {
        throw new Error("The match is no longer where this page showed it. Look at it, and decide again.");
      }
      const move = args[moveCall.move];
      const call = read.state.allows([move].flat()) ? read.state.moveCall(move) : undefined;
      if (!call) throw new Error("Your hand does not allow that move, so nothing was sent.");
      // A relayer cannot read a hidden move, and learns nothing from an open one that no hand is behind.
      const revealsSomething = deal.phase === "Move" ? deal.has_hands : deal.phase !== "Hide";
      if (revealsSomething) this.#sentMoves.record(read.observation, move);
      return this.#call(call);
    });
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
    if (state.isStuck()) return [RESIGN, observation.turn, observation.packed_board];
    if (observation.deal.phase === "Deal") return state.dealCall();
    const move = MOVE_PHASES.includes(observation.deal.phase) ? (this.#sentMoves.get(observation) ?? state.forcedMove()) : undefined;
    return move === undefined ? undefined : state.moveCall(move);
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
      if (!hasDeck || matchesRecord(deckOf(observation), await this.#deckRecord())) {
        return { observation, state: new SeatState(observation, this.#place.seat, chains, rules) };
      }
      if (attempt === RECORD_ATTEMPTS) throw new Error("the gateway's cards are not those that the contract has recorded");
      await new Promise((resolve) => setTimeout(resolve, RECORD_PAUSE_MS));
      observation = await this.#observe();
    }
    return undefined;
  }

  async #deckRecord() {
    const { contract, id } = this.#place;
    const read = { contract, function: "recordOf(uint256,uint8)", args: [id, DECK_RECORD] };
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
