import type { Config } from '../config/load.js';
import type { LinkRules } from '../link/rules.js';
import type { RenderSettings } from '../model/layout.js';
import { FieldMapping } from '../model/mapping.js';

export const UPLOADED = 'documents/uploaded/';

/** A key that a connector's schema may have and the core reads. */
function sourceKey(config: Config, key: string): unknown[] {
  return config.sources.flatMap(({ config: own }) =>
    own instanceof Object && key in own ? [(own as Record<string, unknown>)[key]] : [],
  );
}

function fieldMapping(config: Config): FieldMapping {
  return Object.assign({}, ...sourceKey(config, 'fields').map((fields) => FieldMapping.safeParse(fields).data));
}

export function linkRules(config: Config): LinkRules {
  const { company, links, customers } = config;
  return { ownDomains: company.domains, links, customers, idField: fieldMapping(config).id };
}

export function renderSettings(config: Config, inputFolders: readonly string[]): RenderSettings {
  const wanted = !sourceKey(config, 'originals').includes(false);
  return {
    timezone: config.timezone,
    layouts: config.layouts.slice(1).map((layout) => layout.name),
    fields: fieldMapping(config),
    competitors: config.competitors,
    originals: inputFolders.includes(UPLOADED) ? 'in-place' : wanted ? 'copied' : 'omitted',
  };
}
