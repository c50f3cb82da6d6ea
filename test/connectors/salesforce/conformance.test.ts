import { hoursAfter } from '../../conformance/harness.js';
import { testConnector } from '../../conformance/suite.js';
import { FakeSalesforce } from '../../fakes/salesforce/index.js';
import { sampleOrg } from '../../fakes/salesforce/sample.js';

testConnector('salesforce', async () => {
  const fake = await new FakeSalesforce().start();
  const { org, oauth } = fake;
  const ids = sampleOrg(org);
  fake.pageSizes = [2];
  return {
    server: fake.server,
    settings: {},
    env: fake.env,
    now: hoursAfter(org.clock, 1),
    expected: ['Acme renewal', 'Wrong invoice', 'They never read the manual', 'Call Lee back'],
    secrets: () => [oauth.clientSecret, ...oauth.issued],
    edit(at) {
      org.advance(at);
      org.update(ids.login, { Subject: 'Login loops on Safari' });
      return 'Login loops on Safari';
    },
    remove() {
      org.hardDelete(ids.reply);
      return 'Please clear your cookies';
    },
    expireToken() {
      oauth.revoked = true;
    },
  };
});
