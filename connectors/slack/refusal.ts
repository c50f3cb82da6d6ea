import { GreppableError } from '../../src/model/errors.js';

const NEW_TOKEN = "Set SLACK_TOKEN to the token on the app's OAuth & Permissions page.";
const TOKEN_FAULTS: ReadonlySet<string> = new Set([
  'not_authed',
  'invalid_auth',
  'token_revoked',
  'token_expired',
  'account_inactive',
  'not_allowed_token_type',
]);
const REMEDIES: ReadonlyMap<string, string> = new Map([
  ['not_in_channel', 'Invite the app to the channel with /invite, or add it to sources.slack.excludeChannels.'],
  ['channel_not_found', 'The channel is gone, or hidden from this token.'],
  ['is_archived', 'Read an archived channel with a user token, or from an export.'],
  ['missing_argument', 'If the app is installed on a whole Enterprise Grid, install it on one workspace instead.'],
]);

/** Slack answered `ok: false`, and would again. */
export class Refusal extends GreppableError {
  override name = 'Refusal';

  constructor(
    method: string,
    readonly reason: string,
    scope: string,
  ) {
    super(`Slack ${method} answered ${reason}. ${remedy(reason, scope)}`.trim());
  }

  /** No other request would fare better. */
  get concernsToken(): boolean {
    return TOKEN_FAULTS.has(this.reason);
  }
}

function remedy(reason: string, scope: string): string {
  if (reason === 'missing_scope') return `Add the scope ${scope} to the app, and reinstall it.`;
  return TOKEN_FAULTS.has(reason) ? NEW_TOKEN : (REMEDIES.get(reason) ?? '');
}

export const isRefusal = (error: unknown, ...reasons: string[]): error is Refusal =>
  error instanceof Refusal && reasons.includes(error.reason);
