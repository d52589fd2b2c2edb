export const AUTHORIZATION_SETTINGS = [
  'authorizer.class.name',
  'controller.quota.window.num',
  'controller.quota.window.size.seconds',
  'group.consumer.regex.refresh.interval.ms',
  'quota.window.num',
  'quota.window.size.seconds',
] as const;
