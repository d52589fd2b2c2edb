import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity()
export class Payment {
  @PrimaryColumn()
  orderId!: string;

  @Column()
  total!: number;

  /** How many entities TypeORM knew, and how many orders the process had seen, when it wrote the row. */
  @Column()
  state!: string;
}
