const { KafkaJS } = require('@confluentinc/kafka-javascript');

const producer = new KafkaJS.Kafka({ 'bootstrap.servers': process.env.KAFKA_BROKERS }).producer();
producer.connect().then(() => producer.send({ topic: 'invoices', messages: [{ value: String(process.pid) }] }));
