import type { ApiContext, Finding } from '../../../src/model/connector.js';
import { GreppableError } from '../../../src/model/errors.js';
import type { GongConfig } from '../config.js';
import { callIdOf, isPrivate } from '../mapping.js';
import { callsBody } from './calls.js';
import { CALLS, GongClient, MissingScope, TRANSCRIPTS, USERS } from './client.js';

/** No call has it, so asking for its transcript tries the scope and nothing else. */
const NO_CALL = '1';

export async function check(context: ApiContext<GongConfig>): Promise<Finding[]> {
  const client = new GongClient(context);
  let callId = NO_CALL;

  const probes: Record<string, () => Promise<string>> = {
    'read calls': async () => {
      const fromDateTime = context.since ?? '1970-01-01T00:00:00Z';
      const { items, total } = await client.page(CALLS, callsBody({ fromDateTime }, context.config));
      callId = callIdOf(items.find((call) => !isPrivate(call))) ?? NO_CALL;
      if (items.length === 0) return 'allowed, but Gong lists no calls; check workspaceId and since';
      return `allowed; calls listed: ${Math.max(total, items.length)}`;
    },
    'read transcripts': async () => {
      await client.page(TRANSCRIPTS, { filter: { callIds: [callId] } });
      return 'allowed';
    },
    'read users': async () => {
      try {
        await client.page(USERS);
        return 'allowed';
      } catch (error) {
        if (!(error instanceof MissingScope)) throw error;
        return `optional, and not allowed: add the scope ${USERS.scope}, or list your domains in company.domains`;
      }
    },
  };

  const findings: Finding[] = [];
  for (const [subject, probe] of Object.entries(probes)) {
    try {
      findings.push({ ok: true, subject, detail: await probe() });
    } catch (error) {
      if (!(error instanceof GreppableError)) throw error;
      findings.push({ ok: false, subject, detail: error.message });
      // A wrong key or address would fail the rest in the same way.
      if (!(error instanceof MissingScope)) break;
    }
  }
  return findings;
}
