import { secureHeaders } from 'hono/secure-headers';

const own = ["'self'"];
const none = ["'none'"];

/** Pages load and call nothing but the console, run no inline code, turn no text into markup, and cannot be framed. */
export const contentPolicy = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: none,
    scriptSrc: own,
    styleSrc: own,
    imgSrc: own,
    connectSrc: own,
    baseUri: none,
    formAction: none,
    frameAncestors: none,
    requireTrustedTypesFor: ["'script'"],
  },
  xFrameOptions: 'DENY',
  strictTransportSecurity: false,
});
