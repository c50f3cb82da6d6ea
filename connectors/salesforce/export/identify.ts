import { looseFieldName } from '../../../src/model/fields.js';
import { isId, objectNamed, objectOfId, type SObject } from '../mapping/objects.js';
import { fieldKey, standardField } from '../mapping/standard-fields.js';

/** Columns that only one object's files have together. A report also has its parents' columns, so children come first. */
const SIGNATURES: [object: string, ...anyOf: string[]][] = [
  ['CaseComment', 'commentbody', 'casecommentid'],
  ['EmailMessage', 'textbody', 'htmlbody', 'emailmessageid'],
  ['Event', 'startdatetime', 'isalldayevent'],
  ['Task', 'whatid', 'whoid', 'activityid', 'taskid', 'subject assigned'],
  ['Case', 'casenumber', 'caseid', 'subject origin', 'subject caseowner'],
  ['Order', 'ordernumber'],
  ['Contract', 'contractnumber', 'contractterm'],
  ['Asset', 'assetname', 'serialnumber'],
  ['Opportunity', 'stagename', 'opportunityname', 'opportunityid', 'stage closedate'],
  ['Lead', 'leadid', 'leadstatus', 'leadowner', 'company lastname', 'companyaccount lastname', 'company name'],
  ['User', 'username', 'usertype'],
  ['Contact', 'lastname', 'contactname', 'contactid', 'fullname'],
  ['Account', 'accountname', 'name industry', 'name website', 'name billingcity', 'name billingcountry'],
];

const FILLER = /^(?:\d+|data|exports?|extract|reports?|all|my|sf|salesforce|csv|tsv|txt|copy|of|list|part\d*)$/i;

/** `Account.csv`, `accountData.csv`, `all-cases (2).csv`; not `AccountHistory.csv`. */
export function objectOfName(objects: readonly SObject[], path: string): SObject | undefined {
  const words = path
    .slice(path.lastIndexOf('/') + 1)
    .replace(/__c(?![a-z])/i, '')
    .split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=[\p{Lu}\p{N}])/u);
  const stems = [words.slice(0, -1), words.filter((word) => !FILLER.test(word))].map((list) =>
    looseFieldName(list.join('')),
  );
  const matches = ({ name }: SObject): boolean => {
    const own = looseFieldName(name);
    return stems.some((stem) => stem === own || stem === `${own}s` || stem === own.replace(/y$/, 'ies'));
  };
  // `Order__c.csv` is not the standard Order.
  const custom = /__c(?![a-z])/i.test(path.slice(path.lastIndexOf('/') + 1));
  return objects.find((object) => matches(object) && (!custom || /__c$/i.test(object.name)));
}

function objectOfHeaders(objects: readonly SObject[], headers: string[]): SObject | undefined {
  const keys = new Set(headers.map(fieldKey));
  const further = objects.find(({ name, prefix }) => !prefix && keys.has(`${looseFieldName(name)}id`));
  const match = SIGNATURES.find(([, ...anyOf]) => anyOf.some((all) => all.split(' ').every((key) => keys.has(key))));
  return further ?? (match && objectNamed(objects, match[0]));
}

/**
 * Which object a CSV holds: by its ids, else its name, else its headers. `other` is an object that is not synced,
 * and nothing means that the file does not say.
 */
export function identify(
  objects: readonly SObject[],
  path: string,
  headers: string[],
  firstRows: string[][],
): SObject | 'other' | undefined {
  const named = objectOfName(objects, path);
  const position = headers.findIndex((header) => fieldKey(header) === 'id');
  const id = firstRows.map((cells) => cells[position]?.trim() ?? '').find(isId);
  if (id) return objectOfId(id) ?? named ?? 'other';
  if (position !== -1 && firstRows.length === 0) return named ?? 'other';

  // A report's name is the user's own, so it counts only if the columns bear it out.
  const guessed = objectOfHeaders(objects, headers);
  const hasOwnId = named && headers.some((header) => standardField(named.name, header)?.name === 'Id');
  if (named && (!guessed || !named.prefix || position !== -1)) return named;
  if (named && guessed?.name === 'Account') return named;
  return named && hasOwnId && named.name !== 'Account' ? named : guessed;
}
