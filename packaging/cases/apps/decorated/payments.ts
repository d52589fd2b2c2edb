let charges = 0;

export class Payments {
  charge(): number {
    return ++charges;
  }
}
