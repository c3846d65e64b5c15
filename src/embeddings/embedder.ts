/** Some models embed a request differently from the passage that answers it. */
export type TextRole = 'request' | 'passage';

/** An embedding model that is ready to run. */
export interface Embedder {
  /** Differs whenever the vectors would: with the weights, the tokenizer, the pooling, the prefixes or the width. */
  readonly id: string;
  /** What the model was found or told to use, such as "mean pooling". */
  readonly settings: string;
  /** How many texts `embed` should be given at a time. */
  readonly batchSize: number;
  /** Gives a vector of length 1 for each text. */
  embed(texts: readonly string[], role: TextRole, signal?: AbortSignal): Promise<Float32Array[]>;
  /** About how long one text takes. */
  secondsFor(text: string): number;
  /** Loads the model ahead of its first use. */
  warm?(): void;
  /** Runs at low priority until the function that it returns is called. */
  lowerPriority?(): () => void;
  close?(): Promise<void>;
}
