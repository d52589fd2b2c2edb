export const ADMIN_SETTINGS = [
  'group.consumer.max.assignment.interval.ms',
  'group.consumer.min.assignment.interval.ms',
  'telemetry.max.bytes',
] as const;
