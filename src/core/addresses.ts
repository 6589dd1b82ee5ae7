import ipaddr from 'ipaddr.js';

/** Whether an IP address is on the open internet: not loopback, private, link-local or reserved. */
export function isPublicAddress(ip: string): boolean {
  if (!ipaddr.isValid(ip)) return false;
  const address = ipaddr.process(ip);
  const isGlobal = address.kind() === 'ipv4' || address.match(ipaddr.parseCIDR('2000::/3'));
  return isGlobal && address.range() === 'unicast';
}
