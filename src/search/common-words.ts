import { partsOf, stemOf } from './terms.ts';

// A small catalog does not show which words are common, so these lists are fixed.

/** Words that carry grammar and no subject. */
const GRAMMAR = `
  a about above after again against all also am an and another any anyone anything are aren as at be because been
  before being below between both but by can cannot could couldn d did didn do does doesn doing don done down during
  each either else etc even ever every few for from further had has have haven having he her here hers him his how
  however i if in into is isn it its itself just ll m may me might mine more most much must my myself no nor not now
  of off on once one only onto or other our ours out over own per re s same shall she should so some someone something
  such t than that the their them then there these they this those through to too under until up upon us ve very via
  was wasn we were what whatever when where whether which while who whom whose why will with within without won would
  yet you your yours
  а без бы был в вам вас вот все вы где да для до его если есть же за и из или их к как какая какие какой когда кто
  ли меня мне мой моя мы на нам не нет но ну о об он она они от по пожалуйста при про с так то ты у что чтобы это
  этот я
  的 了 是 在 我 你 他 她 它 们 吗 呢 吧 啊 请 帮 把 被 和 与 或 这 那 哪 个 些 一 下 什 么 怎 样 何 有 要 想 给 也 就 都 很 呀 私
  은 는 이 가 을 를 에 의 도 로 와 과 요 해 줘 하 다
  al como con cual de del el en es esta la las lo los mi para por que se un una y
  au avec ce dans des du est et je le les mon pour quel quelle qui sur une vous
  auf bitte das dem den der die ein eine einen fur ich im ist mein mir mit und von wie zu`;

/** Words with which people ask for anything. */
const ASKING = `
  able actually already always ask assist assistance available based best better check come currently detail different
  easy especially example explain find get give go good got great hello help hey hi include information interested
  kindly know let like look lot make many maybe mention need new okay particular please possible provide really
  recommend regarding related request right say see several show skill specific specifically still suggest sure take
  tell thank thing think try use user various want way well wish wonder work
  accurate additional certain complete comprehensive current entire exact extremely general highly idea insight latest
  list main necessary numerous offer option overall perfect popular potential precise proper quick recent relevant
  simple suitable thorough top unique useful wide`;

/** Words that turn up in talk on any subject, as "time" does in "real-time prices". */
const VAGUE = `
  access action add amount answer app area basic big call case change clean close common condition content control cost
  create data date day end fast field first follow form free full group handle high home important improve issue item
  keep kind large last learn level life line live local long low manage market mean month move name next note number
  old open order part people performance person place plan point power problem process put question rate read real
  reason result rule run safe safety send service set short side size small source start state step stop support
  system task team text time today tool turn type update value week word world write year`;

/** Words with which people steer a conversation. */
const SMALL_TALK = `
  afternoon agree ahead awesome back bye cancel cheers confirm continue cool correct evening excellent fine finish fix
  goodbye hmm hold lol longer morning nah nevermind nice night nope oh ok oops pause proceed ready redo repeat
  retry shorter skip sorry sound undo wait welcome wow wrong yeah yep yes`;

const listed = (words: string): string[] => words.trim().split(/\s+/).flatMap(partsOf);
const grammar = new Set(listed(GRAMMAR));
const asking = new Set(listed(ASKING).map(stemOf));
const smallTalk = new Set(listed(SMALL_TALK).map(stemOf));
const vague = new Set(listed(VAGUE).map(stemOf));

/** Japanese writes its particles and endings in hiragana. */
export const isGrammar = (part: string): boolean => grammar.has(part) || /^\p{sc=Hiragana}+$/u.test(part);
export const isAsking = (stem: string): boolean => asking.has(stem);
export const isVague = (stem: string): boolean => vague.has(stem);
export const isSmallTalk = (stem: string): boolean => smallTalk.has(stem);
