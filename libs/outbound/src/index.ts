export { Outbound } from './outbound.js';
export { type Proxies, proxiesIn, proxyVariables } from './proxies.js';
