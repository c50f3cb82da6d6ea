export type Grant = 'refresh token' | 'JWT' | 'client credentials' | 'access token';

export const SECRET_VARIABLES = [
  'SALESFORCE_CLIENT_SECRET',
  'SALESFORCE_PRIVATE_KEY',
  'SALESFORCE_REFRESH_TOKEN',
  'SALESFORCE_ACCESS_TOKEN',
] as const;

export const CREDENTIALS_HINT =
  'SALESFORCE_INSTANCE_URL, and SALESFORCE_CLIENT_ID with SALESFORCE_CLIENT_SECRET, with SALESFORCE_PRIVATE_KEY and ' +
  'SALESFORCE_USERNAME, or with SALESFORCE_REFRESH_TOKEN (or SALESFORCE_ACCESS_TOKEN alone)';

/** The way of signing in that the environment is complete for. A refresh token often comes with a client secret. */
export function grantOf(env: Readonly<Record<string, string | undefined>>): Grant | undefined {
  if (env.SALESFORCE_CLIENT_ID) {
    if (env.SALESFORCE_REFRESH_TOKEN) return 'refresh token';
    if (env.SALESFORCE_PRIVATE_KEY && env.SALESFORCE_USERNAME) return 'JWT';
    if (env.SALESFORCE_CLIENT_SECRET) return 'client credentials';
  }
  return env.SALESFORCE_ACCESS_TOKEN ? 'access token' : undefined;
}
