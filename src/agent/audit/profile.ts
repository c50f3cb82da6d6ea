import { type ActionParameter, actionParameterOf } from './actions.js';
import { type Effect, effectOf } from './effect.js';
import { type Parameter, parametersOf } from './schema.js';
import type { ListedTool } from './tool-list.js';
import {
  CONNECTIVES,
  FILLER,
  HAS_CONTENT,
  KEYS,
  NEAR_SYNONYMS,
  READ_VERBS,
  WRITE_VERBS,
  WRITE_VERBS_OR_NOUNS,
} from './vocabulary.js';
import { sentencesOf, spelledWords, wordsOf } from './words.js';

/** What a tool's name, description and schema say of it. */
export interface Profile extends Effect {
  tool: ListedTool;
  parameters: Parameter[];
  action: ActionParameter | undefined;
  /** The prefix of its server, or ''. */
  server: string;
  /** What it does to its subject, with verbs of one meaning made one: `find`, `list`, `create`. */
  deed: string;
  /** What its name is about, the main noun last: `leave`, `balance`. */
  subject: string[];
  /** What it looks the subject up by. */
  key: string;
  /** What its description says that it gives. */
  described: string[];
  /** The nouns of its name, its first sentence and its parameters' names. */
  mentions: string[];
}

const NAMESPACE = /__|::|[./:]/;
const BY = new Set(['by', 'via', 'using']);

const isContent = (word: string): boolean => !FILLER.has(word) && !CONNECTIVES.has(word) && !/^v?\d*$/.test(word);

/** Up to where it starts to say what the tool does not do. */
function firstSentence(description: string): string {
  return sentencesOf(description)[0]?.split(/\b(?:not|except|excluding|without|unlike|instead)\b/i)[0] ?? '';
}

/** `order` in "Gets the details of a customer's order by its id". */
function objectOf(sentence: string): string[] {
  const [clause = ''] = sentence.replace(/\p{L}+['’]s\b/gu, '').split(/[,:(]/);
  const words = wordsOf(clause);
  const start = words.findIndex((word) => isContent(word) && !READ_VERBS.has(word));
  if (start < 0 || words.slice(0, start).some((word) => BY.has(word))) return [];
  const end = words.findIndex((word, at) => at > start && CONNECTIVES.has(word));
  return words.slice(start, end < 0 ? undefined : end).filter((word) => isContent(word) && !READ_VERBS.has(word));
}

/** `user_by_email` is a user and a key; `comments_for_issue` is the same as `issue_comments`. */
function splitKey(words: string[]): { subject: string[]; key: string[] } {
  const at = words.findIndex((word) => CONNECTIVES.has(word));
  if (at < 0) return { subject: words.filter(isContent), key: [] };
  const [head, tail] = [words.slice(0, at).filter(isContent), words.slice(at + 1).filter(isContent)];
  const isKey = BY.has(words[at] ?? '') || tail.every((word) => KEYS.has(word));
  return isKey ? { subject: head, key: tail } : { subject: [...tail, ...head], key: [] };
}

/** The words before a name's subject, and the rest: `crm.getUser`, `crm_get_user`, `crm.users.get`, `user_by_email`. */
function splitPrefix(name: string, verb: string | undefined, servers: Set<string>): [string[], string[]] {
  const segments = name.split(NAMESPACE).map(wordsOf);
  const words = segments.flat();
  const at = verb === undefined ? -1 : words.indexOf(verb);
  if (at >= 0 && splitKey(words.slice(at + 1)).subject.length > 0) return [words.slice(0, at), words.slice(at + 1)];

  const unverbed = segments.map((segment) => segment.filter((word) => word !== verb));
  const last = unverbed.findLastIndex((segment) => splitKey(segment).subject.length > 0);
  const [before, rest] = [unverbed.slice(0, Math.max(last, 0)).flat(), unverbed.slice(Math.max(last, 0)).flat()];
  return before.length === 0 && servers.has(rest[0] ?? '') ? [rest.slice(0, 1), rest.slice(1)] : [before, rest];
}

function deedOf({ effect, verb }: Effect, tool: ListedTool, noun: string, hasKey: boolean): string {
  const word = verb ?? wordsOf(firstSentence(tool.description))[0] ?? '';
  const write = WRITE_VERBS.get(word) ?? WRITE_VERBS_OR_NOUNS.get(word);
  const deed = READ_VERBS.get(word) ?? (effect === 'read' && verb === undefined ? 'find' : (write ?? word));
  if (word === 'read' && HAS_CONTENT.has(noun)) return 'read';
  // `get_users()` lists, and `list_users_by_email` finds.
  const getsAll = word === 'get' && spelledWords(tool.name).at(-1) === `${noun}s`;
  if (deed === 'list' || getsAll) return hasKey ? 'find' : 'list';
  return deed;
}

function profileOf(tool: ListedTool, servers: Set<string>): Profile {
  const effect = effectOf(tool);
  const parameters = parametersOf(tool.inputSchema);
  const sentence = firstSentence(tool.description);
  const [prefix, rest] = splitPrefix(tool.name, effect.verb, servers);
  const named = splitKey(rest);
  // In `jobs.getStatus` the prefix is part of the subject. Descriptions write a server's name with a capital.
  const commonNouns = new Set(wordsOf(sentence.replace(/\p{Lu}\p{L}*/gu, '')));
  const owners = prefix.filter((word) => isContent(word) && commonNouns.has(word) && !named.subject.includes(word));
  const described = objectOf(sentence);
  const subject = named.subject.length > 0 ? [...owners, ...named.subject] : described;
  const required = parameters.filter((parameter) => parameter.required).flatMap(({ name }) => wordsOf(name));
  return {
    ...effect,
    tool,
    parameters,
    action: actionParameterOf(parameters, effect.effect === 'read'),
    server: prefix.filter((word) => isContent(word) && !owners.includes(word)).join(' '),
    deed: deedOf(
      effect,
      tool,
      subject.at(-1) ?? '',
      named.key.length > 0 || (effect.verb === 'get' && required.length > 0),
    ),
    subject,
    key: (named.key.length > 0 ? named.key : required).filter((word) => !subject.includes(word)).join(' '),
    described,
    mentions: [...subject, ...wordsOf(sentence), ...parameters.flatMap(({ name }) => wordsOf(name))].filter(isContent),
  };
}

/** A list that has both `get_user(id)` and `get_contact(id)` means two things by those words. */
function wordsKeptApart(profiles: Profile[]): Set<string> {
  const apart = new Set<string>();
  const firstWords = new Map<string, string>();
  for (const { subject, server, verb, key, effect } of profiles) {
    const [word = '', second] = subject;
    if (second !== undefined || !NEAR_SYNONYMS.has(word)) continue;
    const pattern = JSON.stringify([NEAR_SYNONYMS.get(word), server, verb, effect === 'read' && key]);
    const rival = firstWords.get(pattern) ?? word;
    firstWords.set(pattern, rival);
    if (rival !== word) apart.add(word).add(rival);
  }
  return apart;
}

/** Near synonyms become one word: the list's own, where it uses only one of them. */
function meaningsIn(profiles: Profile[]): (word: string) => string {
  const apart = wordsKeptApart(profiles);
  const labels = new Map<string | undefined, string>();
  for (const word of new Set(profiles.flatMap(({ subject }) => subject))) {
    const family = NEAR_SYNONYMS.get(word);
    if (family && !apart.has(word)) labels.set(family, labels.has(family) ? family : word);
  }
  return (word) => (apart.has(word) ? word : (labels.get(NEAR_SYNONYMS.get(word)) ?? word));
}

export function profilesOf(tools: ListedTool[]): Profile[] {
  const openings = new Set(tools.map(({ name }) => wordsOf(name)[0] ?? ''));
  const servers = new Set(tools.map((tool) => profileOf(tool, new Set()).server));
  if (openings.size === 1 && tools.every(({ name }) => wordsOf(name).length > 2)) servers.add([...openings].join());
  const profiles = tools.map((tool) => profileOf(tool, servers));

  const meaningOf = meaningsIn(profiles);
  const meanings = (words: string[]): string[] => [...new Set(words.map(meaningOf))];
  return profiles.map((profile) => ({
    ...profile,
    subject: meanings(profile.subject),
    described: meanings(profile.described),
    mentions: meanings(profile.mentions),
  }));
}
