import { messageOf } from '@/core/failure';

/** Node's codes for a certificate that fails its check, such as `CERT_HAS_EXPIRED`. */
const BAD_CERTIFICATE = /CERT|UNABLE_TO_VERIFY/;

/** Why a connection to the relay failed, for the user. */
export function describeConnectionError(error: unknown): string {
  const code = String((error as NodeJS.ErrnoException).code);
  const reason = messageOf(error).trim() || code;
  if (!BAD_CERTIFICATE.test(code)) return reason;
  return (
    `the relay's TLS certificate is not trusted (${reason}). Check the address and this computer's clock. ` +
    "If the certificate comes from a private authority, set NODE_EXTRA_CA_CERTS to that authority's PEM file"
  );
}
