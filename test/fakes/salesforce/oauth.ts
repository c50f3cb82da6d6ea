import { createVerify } from 'node:crypto';
import type { Reply } from '../server.js';

const refuse = (error: string, error_description: string): Reply => ({
  status: 400,
  body: { error, error_description },
});

/** A connected app's token endpoint. */
export class OAuth {
  readonly clientId = 'fake-consumer-key';
  readonly clientSecret = 'fake-consumer-secret-5d41402a';
  readonly username = 'sync@example.com';
  readonly firstRefreshToken = 'fake-refresh-token-0-of-chain';
  /** The app's certificate, for the JWT grant. */
  publicKey: string | undefined;
  audience = 'https://login.salesforce.com';
  /** Each refresh token works once, and using it again revokes its successors. */
  rotate = true;
  revoked = false;
  /** Every token so far. */
  readonly issued: string[] = [];
  readonly valid = new Set<string>();
  #refreshToken = this.firstRefreshToken;

  accessToken() {
    const token = `00DFk0000000001!fake.access.${this.issued.length}.session`;
    this.issued.push(token);
    this.valid.add(token);
    return token;
  }

  exchange(form: URLSearchParams, instanceUrl: string, now: Date): Reply {
    const refusal = this.revoked ? refuse('invalid_grant', 'expired access/refresh token') : this.#refusal(form, now);
    if (refusal) return refusal;
    const body = {
      access_token: this.accessToken(),
      instance_url: instanceUrl,
      token_type: 'Bearer',
      issued_at: String(+now),
    };
    if (form.get('grant_type') !== 'refresh_token' || !this.rotate) return { body };
    this.#refreshToken = `fake-refresh-token-${this.issued.length}-of-chain`;
    this.issued.push(this.#refreshToken);
    return { body: { ...body, refresh_token: this.#refreshToken } };
  }

  #refusal(form: URLSearchParams, now: Date) {
    const grant = form.get('grant_type');
    if (grant === 'urn:ietf:params:oauth:grant-type:jwt-bearer')
      return this.#assertionRefusal(form.get('assertion') ?? '', now);
    if (grant !== 'client_credentials' && grant !== 'refresh_token')
      return refuse('unsupported_grant_type', 'grant type not supported');
    if (form.get('client_id') !== this.clientId) return refuse('invalid_client_id', 'client identifier invalid');
    const secret = form.get('client_secret') ?? (grant === 'refresh_token' ? this.clientSecret : '');
    if (secret !== this.clientSecret) return refuse('invalid_client', 'invalid client credentials');
    const token = form.get('refresh_token') ?? '';
    if (grant === 'client_credentials' || token === this.#refreshToken) return undefined;
    if (token === this.firstRefreshToken || this.issued.includes(token)) {
      this.revoked = true;
      this.valid.clear();
    }
    return refuse('invalid_grant', 'expired access/refresh token');
  }

  #assertionRefusal(assertion: string, now: Date) {
    const [header, claims, signature] = assertion.split('.');
    const verifier = createVerify('RSA-SHA256').update(`${header}.${claims}`);
    if (!this.publicKey || !verifier.verify(this.publicKey, signature, 'base64url'))
      return refuse('invalid_grant', 'invalid assertion');
    const { iss, sub, aud, exp } = JSON.parse(Buffer.from(claims, 'base64url').toString());
    if (aud !== this.audience) return refuse('invalid_grant', 'audience is invalid');
    if (!(exp * 1000 > +now)) return refuse('invalid_grant', 'expired authorization code');
    return iss === this.clientId && sub === this.username
      ? undefined
      : refuse('invalid_grant', "user hasn't approved this consumer");
  }
}
