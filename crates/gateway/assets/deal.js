// Takes the visitor's part in dealing: it commits, reveals, seals, opens and shows, and names the visitor's hand.
// A link is sent only when the match's route says that it is due and safe, and a hand or a sealed move not before that.
import { keccak_256 } from "../node_modules/@noble/hashes/sha3.js";
import { concatBytes, hexToBytes, utf8ToBytes } from "../node_modules/@noble/hashes/utils.js";
import { run, toNumber, toWord } from "./evm.js";
import { all, main, request } from "./page.js";
import { HANDS, ROLLS, mix, seal, unseal } from "./secrets.js";
import { chainOf, send } from "./wallet.js";

const contract = main.dataset.app ?? "";

/** Keeps what comes of the first attempt that succeeds. @template T @param {() => Promise<T>} attempt */
function remembered(attempt) {
  /** @type {T | undefined} */
  let known;
  return async () => (known ??= await attempt());
}

const rulesCode = remembered(async () => {
  const { result: rules } = await request("/v1/read", { contract, function: "rules()" });
  return hexToBytes((await request(`/v1/accounts/${rules}`)).code.slice(2));
});

/** What the rules call a hand. They are run here, since to ask anyone would give it away. @param {bigint[]} args */
async function handName(...args) {
  const selector = keccak_256(utf8ToBytes("handName(uint192,uint8,uint256)")).subarray(0, 4);
  const answer = run(await rulesCode(), concatBytes(selector, ...args.map(toWord)));
  const wordAt = (/** @type {number} */ offset) => Number(toNumber(answer.subarray(offset, offset + 32)));
  const start = wordAt(0) + 32;
  return new TextDecoder().decode(answer.subarray(start, start + wordAt(start - 32)));
}

/** The dealing of one seat. @param {{id: number, seat: number, account: string}} place */
export function dealerFor({ id, seat, account }) {
  const chains = remembered(async () => {
    const match = { chainId: BigInt((await request("/v1/chain")).chain_id), contract, id: BigInt(id), seat: BigInt(seat) };
    return { rolls: chainOf(ROLLS, match), hands: chainOf(HANDS, match) };
  });
  /** Unlike a page, the route fails while the index is in doubt. */
  const look = () => request(`/v1/apps/${contract}/matches/${id}?as=${account}`);
  /** @param {string} name @param {(bigint | number)[]} args */
  const call = (name, ...args) => send({ contract, function: name, args: [id, ...args].map(String) });

  return {
    /** Sends whatever is due that needs no choice. */
    async deal() {
      for (const { rolls, hands } = await chains(); ; ) {
        const { phase, is_due: isDue, roll_link: rollLink, hand_link: handLink, seal: sealed } = (await look()).deal ?? {};
        if (!isDue) return;
        if (phase === "Commit") await call("commit(uint256,uint192,uint192)", rolls.head, hands.head);
        else if (phase === "Reveal") await call("reveal(uint256,uint192)", rolls.after(rollLink));
        else if (phase === "Open") await call("open(uint256,uint8,uint192)", unseal(rolls.after(rollLink), BigInt(sealed)), rolls.after(rollLink));
        else if (phase === "Show") await call("showHand(uint256,uint192)", hands.after(handLink));
        else return;
      }
    },

    /** The arguments of a button's call, with the move sealed or the link added, if the call is one of those.
     * @param {string} name @param {any[]} args */
    async withSecret(name, args) {
      const isSeal = name.startsWith("seal(");
      if (!isSeal && !name.startsWith("answerSeal(")) return args;
      const [{ rolls }, { deal, turn, packed_board: board }] = await Promise.all([chains(), look()]);
      const [shownTurn, shownBoard] = isSeal ? args.slice(1) : args.slice(2);
      if (!deal?.is_due || deal.phase !== (isSeal ? "Seal" : "Answer") || turn !== shownTurn || board !== shownBoard) {
        throw new Error("The match is no longer where this page showed it. Look at it, and decide again.");
      }
      const link = rolls.after(deal.roll_link);
      return isSeal ? args.with(-1, String(seal(link, BigInt(args.at(-1))))) : [...args, String(link)];
    },

    async showHand() {
      for (const output of all("[data-for]:not([hidden]) [data-hand]:empty")) {
        const { board, word, link, isShown } = JSON.parse(output.dataset.hand ?? "");
        const hand = mix(isShown ? BigInt(link) : (await chains()).hands.after(link), BigInt(word));
        output.textContent = await handName(BigInt(board), BigInt(seat), hand);
      }
    },
  };
}
