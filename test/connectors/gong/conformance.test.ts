import { testConnector } from '../../conformance/suite.js';
import { FakeGong } from '../../fakes/gong.js';

testConnector('gong', async () => {
  const gong = await new FakeGong().start();
  gong.pageSize = 2;
  return {
    ...gong.service,
    server: gong.server,
    expected: ['An upload from long ago.', 'The first twin.', 'The second twin.', 'We are also trying Zenflow.'],
    secrets: () => [...Object.values(gong.env), gong.basic],
    edit: () => {
      gong.call('106').metaData.title = 'Renewal, second round';
      return 'Renewal, second round';
    },
    remove: () => {
      gong.delete('18446744073709551614');
      return 'The first twin.';
    },
    expireToken: () => {
      gong.revoked = true;
    },
  };
});
