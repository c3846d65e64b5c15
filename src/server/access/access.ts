import { basename } from 'node:path';
import { type AuthInfo, OAuthError, OAuthErrorCode } from '@modelcontextprotocol/server';
import type { ErrorCode } from '../../error-codes.ts';
import { type Diagnostic, explain, SkillwayError } from '../../errors.ts';
import { expandHome } from '../../hosts/index.ts';
import type { Skills } from '../../skills/api.ts';
import type { Awaitable } from '../definitions.ts';
import { visibleDiagnostics } from './diagnostics.ts';
import { FollowedFile } from './followed-file.ts';
import { subjectOf } from './identity.ts';
import { publicEndpoint } from './oauth-settings.ts';
import { type AccessOptions, setting } from './options.ts';
import { readPolicy } from './policy-file.ts';
import { type Caller, Policy } from './policy.ts';
import { RateLimit } from './rate-limit.ts';
import { SignIn } from './sign-in.ts';

/** A file of many bad lines is one mistake, and must not flood the log. */
const MOST_FAULTS_TOLD = 5;

/** Who has sent an HTTP request. */
export interface Sender {
  /** Set by `admit`, unless the program around the server has signed the caller in itself. */
  authInfo: AuthInfo | undefined;
  /** Tells callers apart when nobody signs in. */
  address: string | undefined;
}

/** Sign-in, the policy and the rate limit of one server. A setting or file at fault makes the constructor throw. */
export class Access {
  readonly signIn: SignIn;
  /** The MCP endpoint as clients name it, if that is set. */
  readonly publicEndpoint: URL | undefined;
  readonly policy: Policy | undefined;
  /** Each listener is called when the tokens, or what the policy grants, may have changed. */
  readonly listeners = new Set<(what: 'tokens' | 'policy') => void>();
  readonly #rateLimit: RateLimit | undefined;
  readonly #onError: (error: unknown) => void;
  /** Each file of settings, with the function that reads it again. */
  readonly #files = new Map<FollowedFile, () => void>();
  readonly #toldOfOmittedGroups = new WeakSet<AuthInfo>();
  #policyFault: SkillwayError | undefined;

  constructor(options: AccessOptions, onError: (error: unknown) => void) {
    this.#onError = onError;
    const [tokensFile, policy] = [setting(options, 'tokensFile'), setting(options, 'policy')];
    if (tokensFile) this.#files.set(new FollowedFile(tokensFile), () => this.#reloadTokens());
    if (typeof policy === 'string') this.#files.set(new FollowedFile(policy), () => this.#reloadPolicy(policy));
    for (const file of this.#files.keys()) if (!file.canReadAgain) this.#files.delete(file);
    this.signIn = new SignIn(options);
    this.publicEndpoint = publicEndpoint(options);
    const listener = { onWarning: onError, onChange: () => this.#changed('policy') };
    this.policy = policy === undefined ? undefined : new Policy(readPolicy(policy), listener);
    const rate = String(setting(options, 'rateLimit') ?? 0);
    if (!/^\d+$/.test(rate))
      throw new SkillwayError('bad-setting', `The rate limit must be a number of requests a minute, not "${rate}".`);
    this.#rateLimit = Number(rate) > 0 ? new RateLimit(Number(rate)) : undefined;
    this.#warnOfLetterCase();
  }

  /** What the server's owner must mend. While there is any, the server's health is `degraded`. */
  get problems(): SkillwayError[] {
    return [
      ...this.#tokenFaults(),
      ...(this.#policyFault ? [this.#policyFault] : []),
      ...(this.policy?.suspensions ?? []),
    ];
  }

  /** Reads the token file and the policy again whenever they change, until the signal. */
  followFiles(signal: AbortSignal): void {
    for (const [file, read] of this.#files) file.follow(() => this.#reload([read]), signal).catch(this.#onError);
  }

  reload(): void {
    this.#reload(this.#files.values());
  }

  /** Signs the sender in and counts the request. Gives the refusal, if there is one. */
  admit(sender: Sender, authorization: string | undefined, host: string): Awaitable<Response | undefined> {
    if (sender.authInfo || !(this.signIn.isOn || this.policy)) return this.charge(sender, 1);
    const enter = (outcome: AuthInfo | Response): Response | undefined => {
      if (!('token' in outcome)) return outcome;
      sender.authInfo = outcome;
      return this.charge(sender, 1) ?? this.#checkOmittedGroups(outcome);
    };
    const outcome = this.signIn.check(authorization, host);
    return outcome instanceof Promise ? outcome.then(enter) : enter(outcome);
  }

  /** Gives a 429 if that many more requests would pass the sender's limit. */
  charge({ authInfo, address }: Sender, requests: number): Response | undefined {
    const seconds = this.#rateLimit?.take(subjectOf(authInfo) ?? address ?? '', requests);
    if (!seconds) return undefined;
    const message = `The limit is ${this.#rateLimit!.perMinute} requests a minute. Try again in ${seconds} s.`;
    const body = new OAuthError(OAuthErrorCode.TooManyRequests, message).toResponseObject();
    return Response.json(body, { status: 429, headers: { 'retry-after': String(seconds) } });
  }

  /**
   * The problems with the server's settings, and then the catalog's diagnostics. Only a caller who may see usage gets
   * the problems with the settings.
   */
  async diagnosticsFor(caller: Caller, skills: Skills): Promise<Diagnostic[]> {
    const grant = this.policy?.grantOf(caller);
    const problems = [
      ...(this.mayReadUsage(caller.authInfo) ? this.problems : []),
      ...(grant && caller.authInfo?.extra?.groupsOmitted ? [groupsOmitted('Your token')] : []),
    ].map((problem): Diagnostic => ({ code: problem.code, severity: 'error', message: explain(problem), path: '' }));
    const ofCatalog = grant ? await visibleDiagnostics(skills, grant) : skills.diagnostics;
    return problems.length > 0 ? [...problems, ...ofCatalog] : ofCatalog;
  }

  mayReadUsage(authInfo: AuthInfo | undefined): boolean {
    return this.policy?.grantOf({ authInfo, remote: true })?.usage ?? true;
  }

  #tokenFaults(): SkillwayError[] {
    return this.signIn.tokens.faults.slice(0, MOST_FAULTS_TOLD).map((fault) => {
      return notReloaded(
        'tokens-not-reloaded',
        'Only the sound entries of the token file are accepted now.',
        fault,
        this.signIn.tokens.file!,
      );
    });
  }

  #reload(reads: Iterable<() => void>): void {
    for (const read of reads) read();
    this.#warnOfLetterCase();
  }

  #reloadTokens(): void {
    this.signIn.readTokensAgain();
    for (const fault of this.#tokenFaults()) this.#onError(fault);
    this.#changed('tokens');
  }

  #reloadPolicy(path: string): void {
    try {
      this.policy!.replace(readPolicy(path));
      this.#policyFault = undefined;
    } catch (fault) {
      this.#policyFault = notReloaded('policy-not-reloaded', 'The last good policy stays in force.', fault, path);
      this.#onError(this.#policyFault);
    }
    this.#changed('policy');
  }

  #changed(what: 'tokens' | 'policy'): void {
    for (const listener of this.listeners) listener(what);
  }

  #warnOfLetterCase(): void {
    const held = this.signIn.tokens.groups;
    const spellings = new Map(Array.from(held, (group) => [group.toLowerCase(), group]));
    for (const group of this.policy?.groups ?? []) {
      const other = spellings.get(group.toLowerCase());
      if (!other || held.has(group)) continue;
      const message = `No static token has the policy's group "${group}", but one has "${other}".`;
      this.#onError(new SkillwayError('unmatched-group', message, { hint: 'Letter case counts in a group.' }));
    }
  }

  /**
   * A caller whose token omits its groups still gets what everyone gets. If that is nothing, a refusal explains more
   * than an empty catalog would.
   */
  #checkOmittedGroups(authInfo: AuthInfo): Response | undefined {
    if (!this.policy || !authInfo.extra?.groupsOmitted) return undefined;
    if (!this.#toldOfOmittedGroups.has(authInfo)) this.#onError(groupsOmitted(`The token of ${subjectOf(authInfo)}`));
    this.#toldOfOmittedGroups.add(authInfo);
    if (this.policy.groups.has('*')) return undefined;
    const refusal = new OAuthError(OAuthErrorCode.AccessDenied, explain(groupsOmitted('Your token')));
    return Response.json(refusal.toResponseObject(), { status: 403 });
  }
}

/** The console shows it too, so it names the file without its folder. */
function notReloaded(code: ErrorCode, consequence: string, fault: unknown, path: string): SkillwayError {
  const reason = explain(fault).replaceAll(expandHome(path), basename(path)).replaceAll(path, basename(path));
  return new SkillwayError(code, `${consequence} ${reason}`);
}

function groupsOmitted(token: string): SkillwayError {
  const message = `${token} lists no groups because the user has too many, so only the rules for "*" apply.`;
  return new SkillwayError('groups-omitted', message, {
    hint: 'Have the issuer send only the groups that are assigned to this application, or use --groups-claim roles.',
  });
}
