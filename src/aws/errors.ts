import { InputError } from '../model/errors.ts';

interface SdkError extends Error {
  code?: string;
  $metadata?: { httpStatusCode?: number };
}

const firstLine = (text: string): string => text.split('\n', 1)[0] ?? '';

/** EC2 ends a refusal with a long encoded message, which only STS can read. */
const refusal = ({ message }: Error): string => firstLine(message).replace(/\s*Encoded authorization failure.*/, '');

/** Each pattern is tried on the error's name, code and message. The first that fits wins. */
const explanations: [RegExp, (error: Error) => string][] = [
  [/Region is missing/, () => 'No AWS region is set. Give --region, or set AWS_REGION.'],
  [/Region not accepted/, () => 'The AWS region is not a valid name. Give one such as --region us-east-1.'],
  [
    /ExpiredToken|RequestExpired|TokenRefreshRequired|(Token|session)\b.* expired/,
    () => 'The AWS credentials have expired. Renew them, for example with `aws sso login`.',
  ],
  [
    /CredentialsProviderError|TokenProviderError/,
    () =>
      'No AWS credentials were found. Give a --profile that exists, set AWS_ACCESS_KEY_ID, or log in with `aws sso login`.',
  ],
  [
    /^(AuthFailure|InvalidClientTokenId|InvalidAccessKeyId|UnrecognizedClient|SignatureDoesNotMatch|InvalidToken)/,
    () => 'AWS does not accept the credentials. Check them, and that the region is enabled for the account.',
  ],
  [/^(UnauthorizedOperation|AccessDenied|AuthorizationError|Forbidden)/, (error) => `Access denied: ${refusal(error)}`],
  [
    /^(RequestLimitExceeded|Throttling|SlowDown|TooManyRequests)/,
    () => 'AWS is still throttling requests after several attempts. Try again later.',
  ],
  [
    /^TimeoutError|\b(ECONNREFUSED|ECONNRESET|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|E(HOST|NET)UNREACH)\b/,
    () => 'AWS did not answer. Check the network, the region and any AWS_ENDPOINT_URL setting.',
  ],
];

/** One line for an error of the SDK or of AWS. Undefined for any other error. */
export function explainAwsError(error: unknown): string | undefined {
  if (!(error instanceof Error) || error instanceof InputError) return undefined;
  const { name, code, message, $metadata } = error as SdkError;
  const known = explanations.find(([pattern]) => pattern.test(`${name} ${code} ${message}`));
  if (known) return known[1](error);
  if (!$metadata) return undefined;
  // An answer that the SDK could not parse is quoted in its message, and may hold a key.
  return '$fault' in error ? `AWS answered ${name}: ${firstLine(message)}` : 'The answer from AWS could not be read.';
}

/** For `.catch()`: throws an InputError in place of an error that `explainAwsError` knows. */
export function throwExplained(error: unknown): never {
  const explanation = explainAwsError(error);
  throw explanation ? new InputError(explanation) : error;
}

export function httpStatusOf(error: unknown): number | undefined {
  return (error as SdkError | undefined)?.$metadata?.httpStatusCode;
}

/** Text for a log. An SDK error holds the whole answer, and a parser's quotes its input: either may hold a key. */
export function describeError(error: unknown): string {
  if (error instanceof InputError) return error.message;
  if (!(error instanceof Error) || error instanceof SyntaxError) return 'Some input could not be parsed.';
  return explainAwsError(error) ?? error.stack ?? error.message;
}
