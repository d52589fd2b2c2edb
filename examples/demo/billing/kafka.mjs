import { Kafka, logLevel, Partitioners } from 'kafkajs';

const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });

export const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
export const consumer = kafka.consumer({ groupId: 'billing' });
