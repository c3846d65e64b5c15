import { analyze } from '../search/index.ts';

const VAGUE = `
  access action add amount answer app area basic big call case change clean close common condition content control cost
  create data date day end fast field first follow form free full group handle high home important improve issue item
  keep kind large last learn level life line live local long low manage market mean month move name next note number
  old open order part people performance person place plan point power problem process put question rate read real
  reason result rule run safe safety send service set short side size small source start state step stop support
  system task team text time today tool turn type update value week word world write year`;

const stems = new Set(analyze(VAGUE).map(({ stem }) => stem));

/** Whether a word turns up in talk on any subject, so that sharing it proves little: "time" in "real-time prices". */
export const isVague = (stem: string): boolean => stems.has(stem);
