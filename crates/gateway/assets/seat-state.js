// One seat's private knowledge of a match at one moment: its hand, what the hand allows, and the calls that it can
// make. Nothing here makes a request.
import { concatBytes } from "../node_modules/@noble/hashes/utils.js";
import { fromHex, toHex } from "./abi.js";
import { PLACE, RoundKey } from "./deck.js";
import { STEP, boardOf, unlessFailing } from "./rules.js";
import { callForPhase, unseal } from "./secrets.js";

/** The phases in which the player who is due makes a move. */
export const MOVE_PHASES = ["Move", "Seal", "Answer", "Hide"];
/** The most cards in one message, and the most turns in a match. */
const RUN_LIMIT = 16;
const TURN_LIMIT = 2047;

/** @typedef {import("./rules.js").Hand} Hand @typedef {import("./rules.js").Position} Position */
/** @typedef {Parameters<typeof callForPhase>[1]} Chains */
/** A function, and its arguments after the match's id. @typedef {NonNullable<ReturnType<typeof callForPhase>>} StepCall */
/** @typedef {{place: number, from_b: string, from_a: string}} CardJson */
/** The part of the gateway's observation that dealing needs. Only a game with an audit has a `round`.
 * @typedef {object} Observation
 * @property {number} turn
 * @property {string} packed_board
 * @property {string} [state]
 * @property {{phase: string, is_due: boolean, roll_link: string, hand_link: string, word: string, seal: string,
 *   is_forced?: boolean, has_hands?: boolean, has_shown?: boolean, has_sealed?: boolean,
 *   round?: {seals: string[], dealt: CardJson[], pending: CardJson[]}}} deal */

/** @param {Observation} observation @returns {import("./deck.js").Deck} */
export function deckOf({ deal: { round } }) {
  const card = (/** @type {CardJson} */ json) => ({ place: json.place, fromA: fromHex(json.from_a), fromB: fromHex(json.from_b) });
  return { dealt: round?.dealt.map(card) ?? [], pending: round?.pending.map(card) ?? [] };
}

/** @param {{board: string, state?: string | null}} named @returns {Position} */
const positionOf = ({ board, state }) => (state ? fromHex(state) : BigInt(board));

export class SeatState {
  #observation;
  #seat;
  #chains;
  #rules;
  #position;
  #deck;
  #deckSize;
  /** @type {RoundKey | undefined} */
  #key;
  /** @type {Hand | undefined} */
  #hand;
  /** Whether the opponent has dealt this seat an impossible card. */
  #isCheated = false;

  /** @param {Observation} observation whose deck messages have been checked against the dealer's record
   * @param {number} seat @param {Chains} chains @param {import("./rules.js").Rules} rules */
  constructor(observation, seat, chains, rules) {
    const { deal, packed_board: board, state } = observation;
    this.#observation = observation;
    this.#seat = seat;
    this.#chains = chains;
    this.#rules = rules;
    this.#position = positionOf({ board, state });
    this.#deck = deckOf(observation);
    this.#deckSize = deal.round ? rules.deckSize() : 0;
    // A call names its position by `board`, so a secret that was computed for any other state must not be sent.
    if (boardOf(this.#position) !== BigInt(board)) throw new Error("the gateway gave a state that is not the match's");
    if (!deal.has_hands || BigInt(deal.word) === 0n) return;

    const key = new RoundKey(deal.has_shown ? BigInt(deal.hand_link) : chains.hands.after(deal.hand_link), BigInt(deal.word));
    const cards = key.cards(this.#deck, seat, this.#deckSize);
    this.#key = key;
    this.#isCheated = !cards;
    this.#hand = cards && { random: key.random, cards, hidden: key.unseal(deal.round?.seals.map(BigInt) ?? []) };
  }

  /** What the page shows the visitor. @param {number[]} planned hidden moves that are chosen, and not sent */
  view(planned) {
    const { turn, packed_board: board, deal } = this.#observation;
    const rules = this.#rules;
    const seat = this.#seat;
    const plan = deal.phase === "Hide" && this.#mustChoose() ? this.#after(planned) : undefined;
    const hand = plan?.hand ?? this.#hand;
    const position = plan?.position ?? this.#position;
    /** @param {Position} at @param {Hand | undefined} held */
    const cellsOf = (at, held) => held && unlessFailing(() => rules.cellsFor(at, seat, held));
    return {
      turn,
      board,
      phase: deal.phase,
      hand,
      handName: (hand && unlessFailing(() => rules.handName(position, seat, hand))) ?? "",
      cardNames: hand?.cards.map((card) => unlessFailing(() => rules.cardName(card)) || String(card)) ?? [],
      cells: cellsOf(position, hand),
      choices: this.#choices(plan),
      sealedMove: this.#sealedMove(),
      /** The visitor's board at an earlier position of this round, when it held so many cards and hidden moves.
       * @param {{board: string, state?: string | null}} at @param {{cards?: number, hidden?: number}} counts */
      cellsAt: (at, { cards, hidden } = {}) =>
        cellsOf(positionOf(at), hand && { ...hand, cards: hand.cards.slice(0, cards), hidden: hand.hidden.slice(0, hidden) }),
    };
  }

  /** Whether a cheat has left this seat with no step that the dealer would take. A resignation then wins by the audit. */
  isStuck() {
    const { phase, round } = this.#observation.deal;
    if (!round) return false;
    if (phase === "Deal") return this.#isCheated || !this.#canDeal();
    return MOVE_PHASES.includes(phase) && (!this.#hand || this.#allowed(this.#ownPosition(), this.#hand).length === 0);
  }

  /** The only move, where every hand has only one. Any other instant reply would give the hand away. */
  forcedMove() {
    if (!this.#hand || !this.#mustChoose() || !this.#observation.deal.is_forced) return undefined;
    const moves = this.#allowed(this.#ownPosition(), this.#hand);
    return moves.length === 1 ? moves[0] : undefined;
  }

  /** Whether the hand allows these moves, one after another. Any other move would lose the match at the next audit.
   * @param {number[]} moves */
  allows(moves) {
    return !this.#observation.deal.round || this.#after(moves) !== undefined;
  }

  /** The call that makes a move, or the moves of a turn, in the phase that is due. @param {number | number[]} move
   * @returns {StepCall | undefined} */
  moveCall(move) {
    const { turn, packed_board: board, deal } = this.#observation;
    if (deal.phase !== "Hide") return callForPhase(this.#observation, this.#chains, move);
    const key = this.#key;
    const hand = this.#hand;
    if (!key || !hand) return undefined;
    const seals = [move].flat().map((chosen, index) => String(key.seal(hand.hidden.length + index, chosen)));
    return ["hideMoves(uint256,uint64[],uint16,uint192)", seals, turn, board];
  }

  /** The call for phase `Deal`. @returns {StepCall} */
  dealCall() {
    const { turn, packed_board: board } = this.#observation;
    return ["dealCards(uint256,bytes,uint16,uint192)", toHex(concatBytes(...this.#deckParts())), turn, board];
  }

  #deckParts() {
    if (!this.#key) return [];
    if (this.#seat === PLACE.a) return this.#key.partsOfA(this.#deck, this.#deckSize);
    return this.#key.partsOfB(this.#deck, this.#cardsDue(), this.#deckSize);
  }

  #cardsDue() {
    const limit = Math.min(RUN_LIMIT, this.#deckSize - this.#deck.dealt.length, TURN_LIMIT - this.#observation.turn);
    return unlessFailing(() => this.#rules.cardsDue(this.#position, limit)) ?? [];
  }

  /** The rules can refuse a true card, if the opponent has claimed it in a move. */
  #canDeal() {
    if (this.#seat === PLACE.b) return this.#cardsDue().length > 0;
    const order = this.#key?.shuffle(this.#deckSize) ?? [];
    const applyCards = () => {
      let position = this.#position;
      for (const { place, fromB } of this.#deck.pending) {
        const flipped = place === PLACE.table ? this.#rules.applyMove(position, order[fromB[0]]) : undefined;
        if (flipped?.isOver) break;
        position = flipped?.next ?? this.#rules.applySecret(position);
      }
      return true;
    };
    return unlessFailing(applyCards) ?? false;
  }

  /** Whether this seat must make a move now, in a game where its hand can narrow the moves. */
  #mustChoose() {
    const { is_due: isDue, phase, round } = this.#observation.deal;
    return isDue && round !== undefined && MOVE_PHASES.includes(phase);
  }

  #ownPosition() {
    return this.#observation.deal.phase === "Seal" ? this.#rules.positionOfSealer(this.#position) : this.#position;
  }

  /** @param {Position} position @param {Hand} hand */
  #allowed(position, hand) {
    const legal = unlessFailing(() => this.#rules.legalMovesOf(position)) ?? [];
    return unlessFailing(() => this.#rules.movesFor(position, hand))?.filter((move) => legal.includes(move)) ?? [];
  }

  /** The position and the hand after some moves of this seat's, unless one of them is not allowed. @param {number[]} moves */
  #after(moves) {
    if (!this.#hand) return undefined;
    const rules = this.#rules;
    const isHidden = this.#observation.deal.phase === "Hide";
    let position = this.#ownPosition();
    let hand = this.#hand;
    let goesOn = true;
    for (const move of moves) {
      if (!goesOn || !this.#allowed(position, hand).includes(move)) return undefined;
      const { next, isOver } = isHidden ? { next: rules.applySecret(position), isOver: false } : rules.applyMove(position, move);
      if (isHidden) hand = { ...hand, hidden: [...hand.hidden, move] };
      goesOn = !isOver && rules.stepOf(next) === (isHidden ? STEP.hide : STEP.move) && rules.seatToMove(next) === this.#seat;
      position = next;
    }
    return { position, hand, goesOn };
  }

  /** @param {{position: Position, hand: Hand, goesOn: boolean} | undefined} plan */
  #choices(plan) {
    if (!this.#mustChoose()) return undefined;
    const { position, hand, goesOn } = plan ?? { position: this.#ownPosition(), hand: this.#hand, goesOn: true };
    if (!hand || !goesOn || this.forcedMove() !== undefined) return [];
    return this.#allowed(position, hand).map((move) => this.#named(position, move));
  }

  #sealedMove() {
    const { deal } = this.#observation;
    if (!deal.has_sealed) return undefined;
    const move = unseal(this.#chains.rolls.after(deal.roll_link), BigInt(deal.seal));
    return this.#named(deal.phase === "Answer" ? this.#rules.positionOfSealer(this.#position) : this.#position, move);
  }

  /** @param {Position} position @param {number} move */
  #named(position, move) {
    return { move, name: unlessFailing(() => this.#rules.moveName(position, move)) || String(move) };
  }
}
