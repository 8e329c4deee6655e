import { clamp } from 'es-toolkit';
import ipaddr from 'ipaddr.js';

const plainIpv4 = /^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)\/(0|[1-9]\d*)$/;
const plainIpv6 = /^(?:[1-9a-f][\da-f]{0,3}:){1,4}:\/([1-9]\d*)$/;

/** Nearly every CIDR is canonical already, and seeing that costs a small part of parsing it. */
function isPlainlyCanonical(cidr: string): boolean {
  const v4 = plainIpv4.exec(cidr);
  if (v4) {
    const address = ((Number(v4[1]) * 256 + Number(v4[2])) * 256 + Number(v4[3])) * 256 + Number(v4[4]);
    const bits = Number(v4[5]);
    return bits >= 32 || address << bits === 0;
  }
  const v6 = plainIpv6.exec(cidr);
  return v6 !== null && Number(v6[1]) >= 16 * (cidr.split(':').length - 2);
}

/** The form that EC2 stores: no host bits, and IPv6 compressed. Text that is no CIDR is left for EC2 to refuse. */
export function canonicalCidr(cidr: string): string {
  if (isPlainlyCanonical(cidr)) return cidr;
  try {
    // Left to choose, the library tries IPv6 first, and pays for an exception on every IPv4 network.
    const [address, length] = (cidr.includes(':') ? ipaddr.IPv6 : ipaddr.IPv4).parseCIDR(cidr);
    const network = address.toByteArray().map((byte, index) => byte & (0xff00 >> clamp(length - 8 * index, 0, 8)));
    return `${ipaddr.fromByteArray(network).toString()}/${length}`;
  } catch {
    return cidr;
  }
}

export function hasHostBits(cidr: string): boolean {
  const [address = ''] = cidr.split('/');
  return ipaddr.isValid(address) && !canonicalCidr(cidr).startsWith(`${ipaddr.parse(address).toString()}/`);
}

export function cidrContains(cidr: string, address: string): boolean {
  try {
    return ipaddr.parse(address).match(ipaddr.parseCIDR(cidr));
  } catch {
    return false;
  }
}
