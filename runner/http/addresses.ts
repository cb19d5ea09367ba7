import ipaddr from "ipaddr.js";

/** Azure's host agent, which every one of its machines can reach, has an address in a public range. */
const CLOUD_HOST_AGENT = "168.63.129.16";
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");
/** On a network with only IPv6, these stand for the IPv4 address in their last four bytes. */
const TRANSLATED_IPV4 = ipaddr.parseCIDR("64:ff9b::/96");

/** Whether an IP address is one of the open internet's: not private, loopback, link-local, reserved or the like. */
export function isPublicAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  let address = ipaddr.process(text);
  if (address.kind() === "ipv6" && address.match(TRANSLATED_IPV4))
    address = ipaddr.fromByteArray(address.toByteArray().slice(-4));
  if (address.range() !== "unicast") return false;
  return address.kind() === "ipv4" ? address.toString() !== CLOUD_HOST_AGENT : address.match(GLOBAL_IPV6);
}

function bareHost(host: string): string {
  return (URL.parse(`http://${host}`)?.hostname ?? host).replaceAll(/^\[|\]$|\.$/g, "");
}

/** A pattern is a host's name, or `*.name` for every host below that name. */
export function isListedHost(host: string, patterns: readonly string[]): boolean {
  const name = bareHost(host);
  return patterns.some((pattern) =>
    pattern.startsWith("*.") ? name.endsWith(`.${bareHost(pattern.slice(2))}`) : name === bareHost(pattern),
  );
}
