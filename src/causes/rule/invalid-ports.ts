import type { Evidence } from '../../evidence/evidence.ts';
import { portFaults } from '../../families/rule/limits.ts';
import { fix } from '../../model/fix.ts';
import { isIcmp } from '../../model/rule.ts';
import { type Cause, type Problem, requester } from '../cause.ts';
import { failedRequests } from '../entries/requests.ts';

function outOfRange({ groups }: Evidence): Problem[] {
  return failedRequests(groups, /^Invalid(ParameterValue|Permission\.Malformed)$/).flatMap(
    ({ parent, call, requested }) =>
      requested.flatMap((rule) => {
        const faults = portFaults(rule);
        if (faults.length === 0) return [];
        return {
          on: parent,
          severity: 'high',
          confidence: 'certain',
          summary: `${requester(call)} asks for ${rule.direction} ${rule.protocol} that EC2 refuses: ${faults.join(', and ')}.`,
          why: isIcmp(rule)
            ? 'Under ICMP, from_port is the type and to_port is the code. They are no range.'
            : 'TCP and UDP need both ports, from 0 to 65535, with the lower one first.',
          calls: [call],
          entries: [rule],
          fixes: [
            fix(
              isIcmp(rule)
                ? 'Give the type and the code: 8 and -1 for ping over IPv4, or -1 and -1 for all of ICMP.'
                : 'Give the range that is meant. All ports are 0 to 65535.',
            ),
          ],
        };
      }),
  );
}

export const invalidPorts: Cause = { name: 'invalid-ports', inCalls: outOfRange, inPlan: outOfRange };
