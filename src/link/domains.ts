import { createRequire } from 'node:module';
import { remembering } from '../model/remembering.js';

const require = createRequire(import.meta.url);

// Both lists are loaded on first use: a sync with nothing to link needs neither.
let freeMail: Set<string> | undefined;
let tldts: typeof import('tldts') | undefined;

/** Reserved for examples, where each sub-domain stands for a company of its own. */
const EXAMPLE = /(?:^|\.)((?:[^.]+\.)?example\.(?:com|net|org))$/;
/** A company's page on one of these says nothing about its email. */
const PROFILE_SITE = /(?:^|\.)(?:linkedin|facebook|instagram|twitter|x|youtube|github|google|crunchbase|yelp)\.com$/;

export const normalEmail = (email: string): string => email.trim().toLowerCase();

export const emailHost = remembering(
  (email) => /@([\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)+)$/u.exec(normalEmail(email))?.[1] ?? null,
);

/** `acme.com` for `https://www.acme.com/about`. */
export function websiteHost(website: string | null | undefined): string | null {
  const [, host, path] =
    /^(?:https?:\/\/)?([\p{L}\p{N}.-]+)(?::\d+)?([/?#].*)?$/u.exec(website?.trim().toLowerCase() ?? '') ?? [];
  const name = host?.replace(/^www\d?\./, '').replace(/\.$/, '');
  if (!name || !/\.\p{L}[^.]+$/u.test(name)) return null;
  return PROFILE_SITE.test(name) && path && path !== '/' ? null : name;
}

/** `acme.co.uk` for `mail.acme.co.uk`. */
export const companyDomain = remembering((host) => {
  tldts ??= require('tldts') as typeof import('tldts');
  return EXAMPLE.exec(host)?.[1] ?? tldts.getDomain(host, { allowPrivateDomains: true }) ?? host;
});

/** A host and its parents down to the company's domain, the most exact first. */
export function hostAndParents(host: string): string[] {
  const domain = companyDomain(host);
  const hosts = [host];
  for (let name = host; name.length > domain.length; hosts.push(name)) name = name.slice(name.indexOf('.') + 1);
  return hosts;
}

export function isFreeMail(host: string): boolean {
  freeMail ??= new Set(require('email-providers/all.json') as string[]);
  return !EXAMPLE.test(host) && (freeMail.has(host) || freeMail.has(companyDomain(host)));
}

export function isUnder(host: string, domains: readonly string[]): boolean {
  return domains.some((domain) => host.endsWith(domain) && (host === domain || host.at(-domain.length - 1) === '.'));
}
