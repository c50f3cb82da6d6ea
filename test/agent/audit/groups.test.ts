import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { effectOf } from '../../../src/agent/audit/effect.js';
import { groupsOf } from '../../../src/agent/audit/groups.js';
import { profilesOf } from '../../../src/agent/audit/profile.js';
import { LISTS, labelled, toolOf } from './lists.js';

const sorted = (groups) => groups.map((names) => names.toSorted()).sort();
const grouped = (tools) =>
  sorted(groupsOf(profilesOf(tools)).map(({ members }) => members.map(({ tool }) => tool.name)));

describe('tools that answer the same question', () => {
  it.each(Object.entries(LISTS))('%s, in any order', (_, text) => {
    const { tools, groups } = labelled(text);
    expect(grouped(tools)).toEqual(sorted(groups));
    const orders = fc.shuffledSubarray(tools, { minLength: tools.length });
    const sameGroups = (shuffled) => void expect(grouped(shuffled)).toEqual(sorted(groups));
    fc.assert(fc.property(orders, sameGroups), { seed: 1, numRuns: 10 });
  });

  it('never puts a write with a read, however alike they are worded', () => {
    const spelling = fc.constantFrom(
      (verb, noun) => `${verb}_${noun}`,
      (verb, noun) => `hr.${noun}.${verb}`,
      (verb, noun) => `mcp__hr__${verb}${noun[0].toUpperCase()}${noun.slice(1)}`,
    );
    const writes = fc.constantFrom('request', 'book', 'set', 'update', 'delete', 'get_or_create', 'frobnicate');
    const nouns = fc.constantFrom('vacation', 'balance', 'order', 'user');
    fc.assert(
      fc.property(spelling, writes, nouns, (spell, write, noun) => {
        const reads = ['find', 'fetch'].map((verb) => toolOf(`${spell(verb, noun)}(id)`, `Gets the ${noun}.`));
        const tools = [...reads, toolOf(`${spell(write, noun)}(id)`, `For one ${noun}.`)];
        expect(grouped(tools)).toEqual(sorted([reads.map(({ name }) => name)]));
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('reads and writes', () => {
  it.each([
    ['request_vacation', 'Check the balance, then file a request.', undefined, 'write'],
    ['get_session', 'Gets a session. Creates one if there is none.', undefined, 'write'],
    ['get_session', 'Gets a session. Set the id first. Never creates one.', undefined, 'read'],
    ['get_payments', 'Returns charges and refunds.', undefined, 'read'],
    ['merge_request_list', 'Lists merge requests.', undefined, 'read'],
    ['schedule_query', '', undefined, 'unknown'],
    ['get_next_number', 'Gets a number.', { readOnlyHint: false }, 'write'],
    ['delete_user', '', { readOnlyHint: true }, 'unknown'],
    ['run_query', '', { readOnlyHint: true }, 'read'],
    ['saldo_abfragen', 'Liefert den Saldo.', undefined, 'unknown'],
  ])('%s, "%s", %j: %s', (name, description, annotations, effect) => {
    expect(effectOf(toolOf(name, description, { annotations })).effect).toBe(effect);
  });
});
