/* The English that tool names and descriptions are written in. Nouns are singular and verbs are in their base form. */

const set = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** Each row's words stand for its first. */
function alike(...rows: string[]): ReadonlyMap<string, string> {
  return new Map(rows.map((row) => row.split(' ')).flatMap((row) => row.map((word) => [word, row[0] ?? word])));
}

export const READ_VERBS = alike(
  'find get fetch lookup search query read retrieve check show view describe return locate identify inspect see tell',
  'list enumerate browse',
  'export download dump',
  'count',
  'calculate compute estimate',
  'summarize summarise',
  'analyze analyse',
  'compare',
  'preview',
);

/** Verbs that change something and are seldom nouns. */
export const WRITE_VERBS = alike(
  'create add insert register',
  'delete remove erase destroy purge',
  'modify edit amend',
  'cancel withdraw',
  ...set(`send submit write save upsert approve reject deny assign unassign rename replace reset restart revoke enable
    disable execute publish subscribe unsubscribe apply pay deduct adjust activate deactivate suspend restore rebuild
    renew reschedule terminate notify append reserve checkin checkout consume redeem rotate acknowledge enroll`),
);

/** Words that change something as verbs, but as often name a thing: `request_vacation`, `get_pull_request`. */
export const WRITE_VERBS_OR_NOUNS = alike(
  'modify update change set patch put',
  ...set(`request order book schedule post merge close open start stop run move copy upload import refund transfer
    charge comment reply invite archive lock unlock mark deploy push commit sync grant file record log issue resolve
    trigger claim take make place generate refresh clear drop share sign block tag fork clone install`),
);

/** A name that ends in one of these asks for something, even without a verb. */
export const ANSWER_NOUNS = set('balance status info information detail history summary');

/** How a description starts when it names what comes back. */
export const ANSWER_OPENINGS = set('how what who which when where whether the balance current number detail');

/** Words that say nothing of what a tool is about. */
export const FILLER =
  set(`a an the all any one single specific given current latest full basic complete this their its my
  info information detail data record profile result entry object list number amount day hour how many much what who which
  has have is are it still free text freetext fuzzy tool api mcp use up new old legacy deprecated beta alt version
  paid annual matching existing`);

/** Words that end the phrase which says what a tool is about. */
export const CONNECTIVES = set(`by via using for from with of in on to at about across among and or including that whose
  when where if as per through based within`);

/** Reading one of these is another question than finding it. */
export const HAS_CONTENT = set('file document page message email article');

/** What things are looked up by. */
export const KEYS = set('id ids uuid key email address phone name username handle tax vat code slug url token');

export const PHRASES: [RegExp, string][] = [
  [/\blook(?:s|ing)? up\b/g, 'lookup'],
  [/\bcheck(?:s)? (in|out)\b(?! (?:the|which))/g, 'check$1'],
  [/\b(?:time|days?) off\b/g, 'leave'],
  [/\bholidays?(?= (?:balance|allowance|days|left|remaining))|(?<=remaining )holidays?/g, 'leave'],
  [/\be mail/g, 'email'],
];

export const SYNONYMS = alike(
  'leave vacation pto timeoff',
  'balance remaining remain left allowance',
  'organization organisation org',
  'repository repo',
  'document doc',
  'message msg',
  'configuration config setting',
  'directory dir folder',
  'database db',
  'account acct',
  'transaction txn',
  'inventory stock',
);

/** The same thing in many products, but different things in some. */
export const NEAR_SYNONYMS = alike(
  'person people user customer client contact member subscriber',
  'employee staff worker',
  'ticket case issue',
  'company organization',
  'invoice bill',
  'order purchase',
  'product item',
  'meeting event appointment',
  'shipment delivery parcel',
);
