import 'reflect-metadata';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ClientsModule, type MicroserviceOptions, Transport } from '@nestjs/microservices';
import type { Consumer } from 'kafkajs';
import { firstValueFrom } from 'rxjs';
import * as buggy from './buggy.js';
import * as corrected from './corrected.js';

const brokers = (process.env.KAFKA_BROKERS ?? 'localhost:9092').split(',');
const { BillingController } = process.env.VERSION === 'buggy' ? buggy : corrected;

@Module({
  imports: [
    ClientsModule.register([
      { name: 'KAFKA', transport: Transport.KAFKA, options: { client: { brokers }, producerOnlyMode: true } },
    ]),
  ],
  controllers: [BillingController],
})
class BillingModule {}

const app = await NestFactory.createMicroservice<MicroserviceOptions>(BillingModule, {
  transport: Transport.KAFKA,
  options: { client: { brokers }, consumer: { groupId: 'billing' }, subscribe: { fromBeginning: true } },
  logger: false,
});
// Nest does not start a consumer again that kafkajs has stopped for good.
void firstValueFrom(app.status).then(() => {
  const [, consumer] = app.unwrap<[unknown, Consumer]>();
  consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));
});
await app.listen();
