import { z } from 'zod';
import { GreppableError } from '../../src/model/errors.js';

const LOOPBACK = /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])$/;
const REDIRECTS: ReadonlySet<number> = new Set([301, 302, 303, 307, 308]);
const MAX_REDIRECTS = 5;

/** Whether credentials can travel to it: encrypted, or never leaving this machine. */
export function isSafeApiUrl(address: string): boolean {
  if (!URL.canParse(address)) return false;
  const { protocol, hostname, username, password } = new URL(address);
  return !username && !password && (protocol === 'https:' || (protocol === 'http:' && LOOPBACK.test(hostname)));
}

/** A config key that holds a service's address. */
export const ApiUrl = z
  .string()
  .trim()
  .refine(isSafeApiUrl, 'expected an https:// address with no user or password in it (http:// only for localhost)');

/** Resolves a link that the service gave (a next page, a redirect), refusing one that leaves the configured origin. */
export function sameOrigin(configured: string | URL, link: string | URL): URL {
  const { origin } = new URL(configured);
  const url = URL.canParse(String(link), String(configured)) ? new URL(link, configured) : undefined;
  if (url?.origin === origin) return url;
  throw new GreppableError(
    `${origin} pointed to ${url?.origin ?? 'an address that is not valid'}, and credentials are sent only to the ` +
      'configured host. If the service has moved, change its address in the config.',
  );
}

/** A `fetch` that reaches the configured origin and no other, redirects included. */
export function originFetch(configured: string | URL): (url: string | URL, init?: RequestInit) => Promise<Response> {
  return async (address, init) => {
    let url = sameOrigin(configured, address);
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const response = await fetch(url, { ...init, redirect: 'manual' });
      const location = response.headers.get('location');
      if (location === null || !REDIRECTS.has(response.status)) return response;
      await response.body?.cancel();
      url = sameOrigin(url, location);
    }
    throw new GreppableError(`${url.origin} keeps redirecting. Check its address in the config.`);
  };
}
