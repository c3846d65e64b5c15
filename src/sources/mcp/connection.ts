import { type Client, ProtocolError } from '@modelcontextprotocol/client';
import { connectTo } from '../../client/connect.ts';
import type { RemoteOptions } from '../../client/http.ts';
import { isNotFound } from '../../client/requests.ts';
import { SkillwayError } from '../../errors.ts';

/** A client that connects when it is first needed, and again after the server has restarted. */
export class Connection {
  readonly #url: URL;
  readonly #options: RemoteOptions;
  #client: Promise<Client> | undefined;

  constructor(url: URL, options: RemoteOptions) {
    this.#url = url;
    this.#options = options;
  }

  /** `work` only reads, so it can be done twice. */
  async use<Result>(work: (client: Client) => Promise<Result>, mayRetry = this.#client !== undefined): Promise<Result> {
    const connecting = (this.#client ??= connectTo(this.#url, this.#options));
    const client = await connecting.catch((error) => {
      if (this.#client === connecting) this.#client = undefined;
      throw error;
    });
    try {
      return await work(client);
    } catch (error) {
      if (error instanceof ProtocolError) throw this.#worded(error);
      if (!SkillwayError.is(error, 'http-error') && !SkillwayError.is(error, 'unreachable')) throw error;
      if (this.#client === connecting) await this.close();
      if (!mayRetry) throw error;
      return this.use(work, false);
    }
  }

  #worded(error: ProtocolError): SkillwayError {
    const token = this.#options.token?.trim();
    const said = (token ? error.message.replaceAll(token, '…') : error.message).slice(0, 300);
    return new SkillwayError(
      isNotFound(error) ? 'gone' : 'server-error',
      `${this.#url.origin} answered: ${JSON.stringify(said)}`,
    );
  }

  async close(): Promise<void> {
    const connecting = this.#client;
    this.#client = undefined;
    await connecting?.then((client) => client.close()).catch(() => {});
  }
}
