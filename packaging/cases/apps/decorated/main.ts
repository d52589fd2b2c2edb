import 'reflect-metadata';
import { Payments } from '@app/payments';

enum Outcome {
  Paid = 'paid',
}

const Injectable = (): ClassDecorator => () => {};

@Injectable()
class Billing {
  constructor(readonly payments: Payments) {}
}

const [Injected] = Reflect.getMetadata('design:paramtypes', Billing);
export const report = {
  isMain: require.main === module,
  [Outcome.Paid]: new Billing(new Injected()).payments.charge(),
  stack: new Error(Payments.name).stack,
};
