/** Who a client has proved to be. */
export interface Identity {
  readonly principal: string;
  /** What is left of the token that proved it. */
  readonly validForMs?: number;
  readonly isDelegated?: boolean;
}

/**
 * A failure without a message gets Kafka's general one, which does not say what was wrong. A `rejection` is the reason for a
 * reply that refuses, which only the history is told.
 */
export type Step =
  | { readonly reply: string; readonly identity?: Identity; readonly rejection?: string }
  | { readonly failure: string | undefined };

/** The server's side of one SASL mechanism: it takes the client's messages in turn. */
export type Authenticator = (message: string) => Step;

export const INVALID_CREDENTIALS: Step = { failure: undefined };
export const OTHER_AUTHORIZATION_ID: Step = {
  failure: 'Authentication failed: the authorization id is not that of the user who signed in',
};

/** A name as SCRAM and OAUTHBEARER write it. */
export const SASL_NAME = String.raw`(?:[^\0=,\x80-\uffff]|=2C|=3D)+`;
