/** What a source did not say is a missing property, which leaves the stored value alone. */
export function withoutUndefined<T extends object>(record: T): T {
  const defined: Partial<T> = {};
  for (const key in record) if (record[key] !== undefined) defined[key] = record[key];
  return defined as T;
}
