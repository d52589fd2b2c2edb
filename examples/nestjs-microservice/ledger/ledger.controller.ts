import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
// biome-ignore lint/style/useImportType: Nest injects by the class, which decorator metadata names
import { DataSource, getMetadataArgsStorage } from 'typeorm';
import { Payment } from './payment.entity.js';

let handled = 0;

/** Keeps one row for each order. */
@Controller()
export class LedgerController {
  constructor(private readonly database: DataSource) {}

  @EventPattern('orders')
  async record(@Payload() { id, total }: { id: string; total: number }): Promise<void> {
    const state = `${getMetadataArgsStorage().tables.length} entity, ${++handled} handled`;
    await this.database
      .createQueryBuilder()
      .insert()
      .into(Payment)
      .values({ orderId: id, total, state })
      .orIgnore()
      .execute();
  }
}
