/** A trap is also given what is assigned to `Object.create(proxy)`. Here that stays there, as it would above a plain object. */
export function inheritableProxy<T extends object>(
  target: T,
  handler: ProxyHandler<T> & Required<Pick<ProxyHandler<T>, 'set'>>,
): T {
  const proxy: T = new Proxy(target, {
    ...handler,
    set: (_, key, value, receiver) =>
      receiver !== proxy && Object.prototype.isPrototypeOf.call(proxy, receiver)
        ? Reflect.set(Object.create(null), key, value, receiver)
        : handler.set(target, key, value, receiver),
  });
  return proxy;
}
