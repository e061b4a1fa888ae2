/** The path under which the server is reached, or '' at the root. This script is in its `/console/assets/`. */
export const BASE_PATH = new URL(import.meta.url).pathname.replace(/\/console\/assets\/[^/]*$/, '');
