import 'reflect-metadata';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { type MicroserviceOptions, Transport } from '@nestjs/microservices';
import { TypeOrmModule } from '@nestjs/typeorm';
import { LedgerController } from './ledger.controller.js';

@Module({
  imports: [
    TypeOrmModule.forRoot({
      type: 'postgres',
      url: process.env.DATABASE_URL,
      entities: [`${import.meta.dirname}/*.entity.ts`],
      synchronize: true,
    }),
  ],
  controllers: [LedgerController],
})
class LedgerModule {}

const app = await NestFactory.createMicroservice<MicroserviceOptions>(LedgerModule, {
  transport: Transport.KAFKA,
  options: {
    client: { brokers: (process.env.KAFKA_BROKERS ?? 'localhost:9092').split(',') },
    consumer: { groupId: 'ledger' },
    subscribe: { fromBeginning: true },
  },
  logger: false,
  abortOnError: false,
});
app.enableShutdownHooks();
await app.listen();
