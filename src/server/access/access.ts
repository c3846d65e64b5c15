import { type AuthInfo, OAuthError, OAuthErrorCode } from '@modelcontextprotocol/server';
import { type Diagnostic, SkillwayError } from '../../errors.ts';
import type { Skills } from '../../skills/api.ts';
import type { Awaitable } from '../definitions.ts';
import { visibleDiagnostics } from './diagnostics.ts';
import { subjectOf } from './identity.ts';
import { type AccessOptions, setting } from './options.ts';
import { readPolicy } from './policy-file.ts';
import { type Caller, Policy } from './policy.ts';
import { RateLimit } from './rate-limit.ts';
import { SignIn } from './sign-in.ts';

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
  readonly policy: Policy | undefined;
  readonly #rateLimit: RateLimit | undefined;

  constructor(options: AccessOptions) {
    this.signIn = new SignIn(options);
    const policy = setting(options, 'policy');
    this.policy = policy === undefined ? undefined : new Policy(readPolicy(policy));
    const rate = String(setting(options, 'rateLimit') ?? 0);
    if (!/^\d+$/.test(rate))
      throw new SkillwayError('bad-setting', `The rate limit must be a number of requests a minute, not "${rate}".`);
    this.#rateLimit = Number(rate) > 0 ? new RateLimit(Number(rate)) : undefined;
  }

  /** Signs the sender in and counts the request. Gives the refusal, if there is one. */
  admit(sender: Sender, authorization: string | undefined, host: string): Awaitable<Response | undefined> {
    if (sender.authInfo || !(this.signIn.isOn || this.policy)) return this.charge(sender, 1);
    const enter = (outcome: AuthInfo | Response): Response | undefined => {
      if (!('token' in outcome)) return outcome;
      sender.authInfo = outcome;
      return this.charge(sender, 1);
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

  diagnosticsFor(caller: Caller, skills: Skills): Awaitable<Diagnostic[]> {
    const grant = this.policy?.grantOf(caller);
    return grant ? visibleDiagnostics(skills, grant) : skills.diagnostics;
  }

  mayReadUsage(authInfo: AuthInfo | undefined): boolean {
    return this.policy?.grantOf({ authInfo, remote: true })?.usage ?? true;
  }
}
