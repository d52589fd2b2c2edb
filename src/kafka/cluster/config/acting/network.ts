export const NETWORK_SETTINGS = [
  'connection.failed.authentication.delay.ms',
  'connections.max.idle.ms',
  'connections.max.reauth.ms',
  'delegation.token.expiry.check.interval.ms',
  'delegation.token.expiry.time.ms',
  'delegation.token.max.lifetime.ms',
  'delegation.token.secret.key',
  'sasl.server.max.receive.size',
  'socket.request.max.bytes',
  'ssl.principal.mapping.rules',
] as const;
