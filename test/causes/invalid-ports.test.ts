import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { legacy } from '../support/rule-stories.ts';
import { authorize, change, findingOf, rule } from '../support/story.ts';

const refused = (text, more?) => ({ calls: [authorize([rule(text, more)], { error: 'InvalidParameterValue' })] });
const planned = (traffic) => ({ changes: [change(undefined, legacy('a', [rule(`ingress ${traffic} 10.0.0.0/8`)]))] });

causeTable('invalid-ports', {
  raises: {
    'EC2 refused an ICMP code': refused('ingress icmp 0:65535 10.0.0.0/8'),
    'a plan has a port past the last': planned('tcp 80:65536'),
  },
  lookAlikes: {
    'the description is at fault': [
      'invalid-description',
      refused('ingress tcp 80 10.0.0.0/8', { description: "it's" }),
    ],
  },
  silent: {
    'a plan has every port': planned('tcp 0:65535'),
    'a plan has all of ICMP': planned('icmp -1:-1'),
    'a plan has ping': planned('icmp 8:0'),
    'a plan has ICMPv6 without a type': planned('icmpv6 -'),
  },
});

it.each([
  ['icmp 0:65535', 'ICMP code 65535 is outside -1 to 255'],
  ['icmp -1:0', 'ICMP type -1 needs code -1, not 0'],
  ['udp -1:-1', 'port -1 is outside 0 to 65535'],
  ['tcp 443:80', 'from_port 443 is above to_port 80'],
])('names the value and the range of %s', async (traffic, fault) => {
  expect((await findingOf('invalid-ports', planned(traffic))).summary).toContain(fault);
});
