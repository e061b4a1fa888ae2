import { messageOf, StartError } from '#core';

const REASONS: Record<string, string> = {
  '28P01': 'wrong user or password',
  '28000': 'this user may not connect',
  '3D000': 'no such database',
  '53300': 'too many connections',
};
// A pooler gives this one code for every refusal, so only its words tell them apart.
const PROTOCOL_VIOLATION = '08P01';

/** By the error's code and message. The first that matches is given. */
const CURES: [RegExp, string][] = [
  [
    /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/,
    "Its certificate is not trusted. Get your provider's CA certificate, and put sslmode=verify-full&sslrootcert=/path/to/ca.pem in DATABASE_URL. Or put sslmode=no-verify, which encrypts but does not check who answers.",
  ],
  [
    /ERR_TLS_CERT_ALTNAME_INVALID/,
    'Its certificate is for another host. Use that name in DATABASE_URL, or check only the CA: uselibpqcompat=true&sslmode=verify-ca&sslrootcert=/path/to/ca.pem.',
  ],
  [
    /CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/,
    "Check this machine's clock, and renew the server's certificate or the sslrootcert of DATABASE_URL.",
  ],
  [/does not support SSL/, 'Turn TLS on at the server, or put sslmode=disable in DATABASE_URL.'],
  [/client certificate|CERTIFICATE_REQUIRED/, 'It wants a client certificate. Put sslcert and sslkey in DATABASE_URL.'],
  [
    /no encryption|SSL.* required|connection is insecure/,
    'It takes no unencrypted connection from here. Put sslmode=verify-full in DATABASE_URL.',
  ],
  [/, open '|^EISDIR/, 'Check that sslrootcert, sslcert and sslkey in DATABASE_URL name files that can be read.'],
  [
    /unsupported startup parameter/,
    'A pooler does not pass it on. Take it out of DATABASE_URL, and use ALTER ROLE … SET in its place.',
  ],
];
const OTHER_CURE = 'Check DATABASE_URL, and that the server is running.';

export function connectionError(error: unknown): StartError {
  const message = messageOf(error);
  // The code is preferred, since the driver's own messages quote parts of the URL.
  const { code = message } = error as { code?: string };
  const reason = code === PROTOCOL_VIOLATION ? message : (REASONS[code] ?? code);
  const cure = CURES.find(([pattern]) => pattern.test(`${code} ${message}`))?.[1] ?? OTHER_CURE;
  return new StartError(`Can't connect to PostgreSQL (${reason}). ${cure}`);
}
