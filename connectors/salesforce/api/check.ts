import type { ApiContext, Finding } from '../../../src/model/connector.js';
import { GreppableError } from '../../../src/model/errors.js';
import { looseFieldName } from '../../../src/model/fields.js';
import type { SalesforceConfig } from '../config.js';
import { isRequired, type SObject, syncedObjects } from '../mapping/objects.js';
import { Client, type DescribedField } from './client.js';
import { isUnavailable, Refused, unavailableReason } from './errors.js';
import { select } from './queries.js';

/** The fields of an object that the `fields` mapping reads. */
function mappedFields({ fields = {} }: SalesforceConfig, object: string): string[] {
  const { profile = {}, preferences = {}, billing = {}, resolution, invoices, ...single } = fields;
  const names = object === 'Case' && resolution ? [resolution] : [];
  const sources = [...[single, profile, preferences, billing].flatMap((group) => Object.values(group)), invoices];
  for (const source of sources) {
    if (typeof source === 'string' && object === 'Account') names.push(source);
    if (typeof source !== 'object' || source.object.toLowerCase() !== object.toLowerCase()) continue;
    const { object: _, where = {}, ...named } = source;
    names.push(...Object.keys(where), ...Object.values(named));
  }
  return [...new Set(names)];
}

function hiddenFields(config: SalesforceConfig, object: string, described: DescribedField[]): Finding[] {
  const visible = new Set(described.map(({ name }) => looseFieldName(name)));
  return mappedFields(config, object)
    .filter((name) => !visible.has(looseFieldName(name)))
    .map((name) => ({
      ok: false,
      subject: `read ${object}.${name}`,
      detail: 'The config maps it, but this user sees no such field. Check its API name and field-level security.',
    }));
}

async function checkObject(client: Client, object: SObject, config: SalesforceConfig): Promise<Finding[]> {
  const { name } = object;
  const subject = `read ${name}`;
  try {
    const fields = await client.describe(name);
    let detail = `${fields.length} fields visible`;
    // Entries can be queried only by their session.
    if (object.kinds.length > 0) {
      for await (const { records } of client.pages(name, `${select(name, ['Id'])} LIMIT 1`)) {
        if (records.length === 0) detail += ', but no records. If the org has some, give the user View All on it.';
      }
    }
    return [{ ok: true, subject, detail }, ...hiddenFields(config, name, fields)];
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (!isUnavailable(error)) return [{ ok: false, subject, detail: error.message }];
    if (isRequired(object, config)) return [{ ok: false, subject, detail: unavailableReason(name) }];
    return [{ ok: true, subject, detail: 'Left out: not in this org, or the user lacks Read on it.' }];
  }
}

export async function check(context: ApiContext<SalesforceConfig>): Promise<Finding[]> {
  const findings: Finding[] = [];
  let subject = 'sign in';
  try {
    const client = new Client(context);
    const { instanceUrl } = await client.signIn();
    const signedIn = { ok: true, subject, detail: `${instanceUrl}, by ${client.auth.grant}` };
    for (const object of syncedObjects(context.config)) {
      const found = await checkObject(client, object, context.config);
      // A plain access token is not tried until the first request.
      if (findings.length === 0) findings.push(signedIn);
      findings.push(...found);
      subject = 'use the API';
    }
    if (client.usage) {
      const { used, limit } = client.usage;
      const detail = `${used} of ${limit} daily requests used; a sync stops at ${Math.floor(limit * context.config.apiShare)}`;
      findings.push({ ok: true, subject: 'API allowance', detail });
    }
  } catch (error) {
    if (!(error instanceof GreppableError)) throw error;
    findings.push({ ok: false, subject, detail: error.message });
  }
  return findings;
}
